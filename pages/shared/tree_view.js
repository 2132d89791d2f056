// The markup comes from Python with all text escaped. This file keeps each pane's zoom and focus.

const LEAST_SCALE = 1; // the smallest text then has 11 pixels
const LARGEST_FIT = 1.3;
const TITLE_PIXELS = 28;
const ROOM_FOR_TITLE = 10;
const DRAG_PIXELS = 4;
const HELP =
  "Arrow keys move between nodes, Enter selects, Space collapses or expands, " +
  "plus and minus zoom, Shift with an arrow pans, 0 fits.";

class Pane {
  constructor(key) {
    this.key = key;
    this.box = [0, 0, 1, 1];
    this.view = null; // null fits the tree; otherwise a centre and a scale
    this.opened = null; // the address of the fold that was opened last
    this.element = document.createElement("div");
    this.element.className = "pane";
    this.element.dataset.tree = key;
    this.element.innerHTML = `<h3></h3><svg role="tree" tabindex="0" aria-description="${HELP}"></svg>
      <div class="tools"><button title="Zoom out (−)" aria-label="Zoom out">−</button><button
      title="Zoom in (+, or Ctrl and the wheel)" aria-label="Zoom in">+</button><button
      title="Fit (0). ${HELP}" aria-label="Fit">Fit</button></div>`;
    this.svg = this.element.querySelector("svg");
    const [out, into, fit] = this.element.querySelectorAll("button");
    out.onclick = () => this.zoomOnNode(1 / 1.4);
    into.onclick = () => this.zoomOnNode(1.4);
    fit.onclick = () => this.show(null);
    this.svg.onpointerdown = (event) => this.drag(event);
    this.svg.onkeydown = (event) => this.press(event);
    this.svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    new ResizeObserver(() => this.show(this.view)).observe(this.svg);
  }

  update({ title, parts, box }, height, report) {
    this.report = report;
    this.box = box;
    this.svg.style.height = `${Math.max(height, box[3] + ROOM_FOR_TITLE)}px`;
    this.svg.setAttribute("aria-label", title);
    this.element.querySelector("h3").textContent = title;
    const focused = this.focused()?.dataset.address;
    const chosen = () => this.svg.querySelector(".selected, .counterpart")?.dataset.address;
    const before = chosen();
    this.replaceChanged(parts);
    if (chosen() !== before) this.opened = null;
    if (focused) (this.node(focused) ?? this.svg).focus({ preventScroll: true });
  }

  // Most nodes and edges outlive a slider move, and need not be parsed and laid out again.
  replaceChanged(parts) {
    const wanted = new Set(parts);
    for (const child of [...this.svg.children]) if (!wanted.has(child.markup)) child.remove();
    parts.forEach((markup, place) => {
      const next = this.svg.children[place];
      if (next?.markup === markup) return;
      (next ?? this.svg).insertAdjacentHTML(next ? "beforebegin" : "beforeend", markup);
      this.svg.children[place].markup = markup;
    });
    while (this.svg.children.length > parts.length) this.svg.lastChild.remove();
  }

  node(address) {
    return this.svg.querySelector(`[data-address="${address}"]`);
  }

  focused() {
    return this.svg.querySelector("[data-node]:focus");
  }

  current() {
    if (this.view) return this.view;
    const [left, , width, height] = this.box;
    const tallest = this.svg.clientHeight - ROOM_FOR_TITLE;
    const fit = Math.min(this.svg.clientWidth / width, tallest / height, LARGEST_FIT);
    const scale = Math.max(fit, LEAST_SCALE);
    const above = Math.min(TITLE_PIXELS, this.svg.clientHeight - height * scale);
    // A tree that is wider than its pane shows the part around the opened or the selected node.
    const slack = Math.max(0, width - this.svg.clientWidth / scale) / 2;
    const node = slack > 0 && (this.node(this.opened) ?? this.svg.querySelector(".selected, .counterpart"));
    const aim = node ? node.transform.baseVal[0].matrix.e + node.getBBox().width / 2 : 0;
    const x = Math.min(Math.max(aim, left + width / 2 - slack), left + width / 2 + slack);
    return { x, y: (this.svg.clientHeight / 2 - above) / scale, scale };
  }

  show(view) {
    this.view = view;
    this.svg.setAttribute("viewBox", this.viewBox());
  }

  viewBox() {
    const { x, y, scale } = this.current();
    const [width, height] = [this.svg.clientWidth / scale, this.svg.clientHeight / scale];
    return `${x - width / 2} ${y - height / 2} ${width} ${height}`;
  }

  // The point (dx, dy) pixels from the middle stays where it is.
  zoom(factor, dx = 0, dy = 0) {
    const { x, y, scale } = this.current();
    const next = Math.min(4, Math.max(LEAST_SCALE, scale * factor));
    const shift = 1 / scale - 1 / next;
    this.show({ x: x + dx * shift, y: y + dy * shift, scale: next });
  }

  // Towards the selected node, its counterpart in the other tree, or else the root.
  zoomOnNode(factor) {
    this.zoom(factor);
    const node = this.focused() ?? this.svg.querySelector(".selected, .counterpart") ?? this.node("r");
    if (node && factor > 1) this.centre(node);
    this.keepInSight();
  }

  centre(node) {
    const [dx, dy] = this.offsetOfNode(node);
    // The root stays near the top, since there is nothing above it.
    this.pan(-dx, -dy - (node.dataset.address === "r" ? this.svg.clientHeight / 4 : 0));
  }

  keepInSight() {
    const isSeen = (node) => {
      const [dx, dy] = this.offsetOfNode(node);
      return 2 * Math.abs(dx) < this.svg.clientWidth && 2 * Math.abs(dy) < this.svg.clientHeight;
    };
    if (this.view && ![...this.svg.querySelectorAll("[data-node]")].some(isSeen)) this.show(null);
  }

  offsetOfNode(node) {
    const { left, top, width, height } = node.getBoundingClientRect();
    return this.offsetOf(left + width / 2, top + height / 2);
  }

  pan(dx, dy, { x, y, scale } = this.current()) {
    this.show({ x: x - dx / scale, y: y - dy / scale, scale });
  }

  offsetOf(x, y) {
    const frame = this.svg.getBoundingClientRect();
    return [x - frame.left - frame.width / 2, y - frame.top - frame.height / 2];
  }

  // A plain wheel scrolls the page.
  wheel(event) {
    if (!(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    const amount = Math.max(-60, Math.min(60, event.deltaY));
    this.zoom(Math.exp(-amount / 250), ...this.offsetOf(event.clientX, event.clientY));
  }

  drag(start) {
    if (start.button !== 0) return;
    const from = this.current();
    let moved = false;
    this.svg.onpointermove = (event) => {
      const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
      moved ||= event.buttons !== 0 && Math.hypot(dx, dy) > DRAG_PIXELS;
      if (!moved) return;
      this.svg.setPointerCapture(event.pointerId);
      this.pan(dx, dy, from);
    };
    this.svg.onpointerup = this.svg.onpointercancel = (event) => {
      this.svg.onpointermove = this.svg.onpointerup = this.svg.onpointercancel = null;
      if (!moved && event.type === "pointerup") this.activate(event.target);
      this.keepInSight();
    };
  }

  activate(target) {
    const node = target?.closest("[data-node]");
    if (!node) return;
    const toggle = target.closest("[data-toggle]");
    const open = toggle ? toggle.dataset.toggle === "open" : null;
    this.opened = open ? node.dataset.address : null;
    this.report({ tree: this.key, address: node.dataset.address, open });
  }

  press(event) {
    const arrow = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    const node = this.focused();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow && event.shiftKey) this.pan(arrow[0] * 80, arrow[1] * 80);
    else if (arrow) this.moveFocus(node ? this.neighbour(node.dataset.address, event.key) : this.node("r"));
    else if (event.key === "Enter") this.activate(node);
    else if (event.key === " ") this.activate(node?.querySelector("[data-toggle]"));
    else if (event.key === "+" || event.key === "=") this.zoomOnNode(1.4);
    else if (event.key === "-") this.zoomOnNode(1 / 1.4);
    else if (event.key === "0") this.show(null);
    else return;
    event.preventDefault();
  }

  neighbour(address, key) {
    if (key === "ArrowUp") return this.node(address.slice(0, -1));
    if (key === "ArrowDown") return this.node(`${address}y`);
    // Nodes are drawn level by level, from left to right.
    const beside = this.node(address)[key === "ArrowLeft" ? "previousElementSibling" : "nextElementSibling"];
    return beside?.dataset.address?.length === address.length ? beside : null;
  }

  moveFocus(node) {
    if (!node) return;
    node.focus({ preventScroll: true });
    const { width, height } = node.getBoundingClientRect();
    const [dx, dy] = this.offsetOfNode(node);
    const isHidden = 2 * Math.abs(dx) + width > this.svg.clientWidth || 2 * Math.abs(dy) + height > this.svg.clientHeight;
    if (this.view && isHidden) this.pan(-dx, -dy);
  }
}

const panesOf = new WeakMap();

function draw(parentElement, data, report) {
  if (!panesOf.has(parentElement)) {
    panesOf.set(parentElement, new Map());
    const root = parentElement.appendChild(document.createElement("div"));
    root.className = "lexico";
    root.innerHTML = `<div class="panes"></div><div class="key"></div>`;
  }
  const panes = panesOf.get(parentElement);
  const holder = parentElement.querySelector(".panes");
  for (const { key } of data.panes) if (!panes.has(key)) panes.set(key, new Pane(key));
  const wanted = data.panes.map(({ key }) => panes.get(key).element);
  if (wanted.length !== holder.children.length || wanted.some((element, i) => element !== holder.children[i])) {
    holder.replaceChildren(...wanted);
  }
  for (const pane of data.panes) panes.get(pane.key).update(pane, data.height, report);
  const key = parentElement.querySelector(".key");
  if (key.markup !== data.legend) key.innerHTML = key.markup = data.legend;
  // Measuring comes after every change, so that the browser lays out only once.
  const views = data.panes.map(({ key }) => [panes.get(key), panes.get(key).viewBox()]);
  for (const [pane, box] of views) pane.svg.setAttribute("viewBox", box);
  for (const [pane] of views) pane.keepInSight();
}
