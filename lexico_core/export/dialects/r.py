"""R, with no package."""

from __future__ import annotations

from ...applying.cell_reading import CellReading
from .base import Case, Dialect, indented, shared_and_own

_READ = r"""
    as_number <- function(text, how) {
        for (sign in how$signs) text <- trim(gsub(sign[[1]], sign[[2]], text, fixed = TRUE))
        has_groups <- how$decimal == "." || grepl(",", text) || (how$has_groups && grepl("[.]...$", text))
        marks <- c(strsplit(how$groups, "")[[1]], if (has_groups) setdiff(c(".", ","), how$decimal))
        for (mark in marks) text <- gsub(mark, "#", text, fixed = TRUE)
        text <- gsub(",", ".", text)
        shape <- "^[+-]?(([0-9][0-9#]*#[0-9]{3}|[0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-]?[0-9]+)?$"
        if (grepl(shape, text)) as.numeric(gsub("#", "", text)) else NA_real_
    }
    trim <- function(text) trimws(text, whitespace = "[\\h\\v]")

    # A cell as the number that the tree compares. A value that cannot be read is an error.
    read_cell <- function(cell, how) {
        if (is.na(cell)) return(NA_real_)
        text <- trim(enc2utf8(as.character(cell)))
        if (!is.na(place <- match(text, how$exact$keys))) return(how$exact$values[[place]])
        if (!is.na(place <- match(tolower(text), how$any_case$keys))) return(how$any_case$values[[place]])
        if (text %in% how$gaps) return(NA_real_)
        number <- if (is.numeric(cell)) as.numeric(cell) else as_number(text, how)
        if (!is.na(place <- match(number, how$numbers$keys))) return(how$numbers$values[[place]])
        if (!is.na(number) && how$is_numeric) {
            is_fraction <- !is.null(how$largest_fraction) && !grepl("%", text)
            if (is_fraction && abs(number) <= how$largest_fraction) return(number * 100)
            if (!is_fraction && (number == round(number) || !how$is_whole)) return(number)
        }
        if (is.null(how$otherwise) || (how$is_numeric && grepl("^[+-]?[0-9]", text))) {
            stop(text, " in column ", how$column, " is unknown to the study.")
        }
        how$otherwise
    }
    read <- function(how) {
        cells <- data[[how$column]]
        if (is.null(cells)) stop("No column ", how$column, ". Read the file with check.names = FALSE.")
        distinct <- unique(cells)
        vapply(seq_along(distinct), function(i) read_cell(distinct[i], how), 0)[match(cells, distinct)]
    }
"""
_METHOD = """
# So that predict(data) works too, while predict() keeps its meaning for every model.
predict.data.frame <- function(object, ...) predict_tree(object)
"""


class R(Dialect):
    missing = "NA_real_"

    def string(self, words: str) -> str:
        plain = (
            c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in words if c != "\0"
        )
        return '"' + "".join(plain) + '"'

    def test(self, value: str, sign: str, limit: float, or_missing: bool) -> str:
        guard = f"is.na({value}) ||" if or_missing else f"!is.na({value}) &&"
        return f"{guard} {value} {sign} {limit!r}"

    def is_missing(self, value: str, holds: bool) -> str:
        return f"{'' if holds else '!'}is.na({value})"

    def choose(self, cases: list[Case], otherwise: str) -> list[str]:
        lines = []
        for test, remark, inner in cases:
            lines += [f"if ({test}) {{  # {remark}", *indented(inner), "}"]
        return [*lines, f"return({otherwise})"]

    def program(self, about: list[str], values: dict[str, CellReading], body: list[str]) -> str:
        shared, own = shared_and_own(values)
        inner = [
            f"all_columns <- {self._fields(shared)}",
            "values <- list()",
            *(
                f"values${name} <- read(c(all_columns, {self._fields(fields)}))"
                for name, fields in own.items()
            ),
            "predict_person <- function(i) {",
            *indented([*(f"{name} <- values${name}[[i]]" for name in values), *body]),
            "}",
            "sapply(seq_len(nrow(data)), predict_person)",
        ]
        lines = [
            *(f"# {line}" for line in [*about, "One prediction for each row of a data frame."]),
            "predict_tree <- function(data) {" + _READ,
            *indented(inner),
            "}",
        ]
        return "\n".join(lines) + "\n" + _METHOD

    def _fields(self, fields: dict[str, object]) -> str:
        return f"list({', '.join(f'{name} = {self._literal(value)}' for name, value in fields.items())})"

    def _literal(self, value: object) -> str:
        if isinstance(value, dict):
            return self._fields({"keys": tuple(value), "values": tuple(value.values())})
        if isinstance(value, tuple):
            maker = "list" if value and isinstance(value[0], tuple) else "c"
            return f"{maker}({', '.join(map(self._literal, value))})"
        if isinstance(value, float):
            return self.number(value)
        return (
            self.string(value) if isinstance(value, str) else "NULL" if value is None else str(value).upper()
        )
