"""Trees and charts as SVG and HTML, for the page and the exports alike."""
