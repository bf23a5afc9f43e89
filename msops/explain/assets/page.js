"use strict";

// Position 0 is the end of the forward pass, 1 is the seed, and each later one is a gradient rule.
const FIRST_RULE = 2;
const ARROW = 6;
const tape = JSON.parse(document.getElementById("data").textContent);
const last = tape.steps.length + FIRST_RULE - 1;
const [picture, panel, slider] = ["picture", "panel", "slider"].map((id) => document.getElementById(id));
const boxes = new Map();
let position = 0;
let openedForStep = [];

function index(box, parent) {
  box.parent = parent;
  boxes.set(box.id, box);
  box.rows.flat().forEach((child) => index(child, box));
}

const lineage = (box) => (box ? [box, ...lineage(box.parent)] : []);
const currentStep = () => tape.steps[position - FIRST_RULE];
const sharesAt = (at) => (at === 1 ? tape.seeds : (tape.steps[at - FIRST_RULE]?.shares ?? []));

// Strings become text nodes, so no name is ever read as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// The picture

function drawPicture() {
  const step = currentStep();
  const view = {
    gradients: new Map(),
    fresh: new Set(sharesAt(position).map((share) => share.name)),
    active: new Set(lineage(boxes.get(step?.box)).map((box) => box.id)),
  };
  for (let at = 1; at <= position; at++) {
    sharesAt(at).forEach((share) => view.gradients.set(share.name, share.total));
  }
  picture.replaceChildren(drawRows(tape.root, view));
  const drawings = openCells(tape.root).map((cell) => [cell, drawEdges(cell, view)]);
  drawings.forEach(([cell, edges]) => cell.inside.append(edges));
}

const openCells = (box) => (box.open ? [box, ...box.rows.flat().flatMap(openCells)] : []);

function drawRows(cell, view) {
  const rows = cell.rows.map((row) => element("div", "row", ...row.map((box) => drawBox(box, view))));
  cell.inside = element("div", "rows", ...rows);
  return cell.inside;
}

function drawBox(box, view) {
  const texts = box.kind === "lane" ? [] : [["title", box.title], ...(box.open ? [] : box.lines)];
  box.element = element("div", `box ${box.kind}`, ...texts.map((line) => drawLine(line, view)));
  box.element.classList.toggle("open", box.open);
  box.element.classList.toggle("current", view.active.has(box.id) && !box.open);
  if (box.open) box.element.append(drawRows(box, view));
  if (box.kind === "cell") onPress(box.open ? box.element.firstChild : box.element, () => toggle(box));
  if (box.kind === "operator") onPress(box.element, () => select(box));
  return box.element;
}

function drawLine([role, text, value], view) {
  if (role === "gradient") {
    text = `grad  ${view.gradients.get(value) ?? "not yet"}`;
    role += view.fresh.has(value) ? " fresh" : view.gradients.has(value) ? "" : " pending";
  }
  return Object.assign(element("div", `text ${role}`, text), { title: text });
}

function onPress(target, action) {
  Object.assign(target, { tabIndex: 0, role: "button", onclick: action });
  target.onkeydown = (event) => event.key === "Enter" && action();
}

// An edge goes straight down to the end of its source's row, and then curves through the gap.
function drawEdges(cell, view) {
  const namespace = "http://www.w3.org/2000/svg";
  const drawing = document.createElementNS(namespace, "svg");
  const add = (className, outline) => {
    const path = drawing.appendChild(document.createElementNS(namespace, "path"));
    path.setAttribute("class", className);
    path.setAttribute("d", outline);
  };
  for (const [from, to, value, readers, entry] of cell.edges) {
    const [source, target] = [boxes.get(from), boxes.get(to)];
    const [upper, lower, row] = [source.element, target.element, source.element.parentNode];
    const start = upper.offsetTop + (source.kind === "lane" ? 0 : upper.offsetHeight);
    const [x0, y0] = [upper.offsetLeft + upper.offsetWidth / 2, row.offsetTop + row.offsetHeight];
    const [x1, y1] = [lower.offsetLeft + lower.offsetWidth * entry, lower.offsetTop - ARROW];
    const middle = (y0 + y1) / 2;
    const active = view.fresh.has(value) && readers.some((id) => view.active.has(id)) ? " active" : "";
    add(`edge${active}`, `M${x0} ${start}V${y0}C${x0} ${middle} ${x1} ${middle} ${x1} ${y1}v${ARROW}`);
    if (target.kind !== "lane") add(`arrow${active}`, `M${x1 - ARROW / 2} ${y1}h${ARROW}l${-ARROW / 2} ${ARROW}z`);
  }
  return drawing;
}

// The panel

function table(className, rows) {
  return element("table", className, ...rows.map((row) => element("tr", "", ...row.map((x) => element("td", "", x)))));
}

function describeSeed() {
  return [
    element("h2", "", "The backward pass starts at the output"),
    element("p", "", "Its gradient is given: all ones, unless sens says otherwise. With ones, every gradient that " +
      "follows is the derivative of the output's sum."),
    table("gradient", tape.seeds.map((seed) => [`grad of ${seed.name}`, seed.total])),
  ];
}

function describeCall(box) {
  const operation = tape.operations[box.id];
  return [
    element("h2", "", box.title),
    element("p", "note", operation.where),
    operation.source && element("pre", "", operation.source),
    element("h3", "", "In the forward pass"),
    table("", operation.values.map(([role, name, text]) => [name && name !== role ? `${role} is ${name}` : role, text])),
    element("p", "note", operation.attributes),
  ];
}

function describeStep(step) {
  const rules = step.rules.map((number) => tape.rules[number]);
  const outcome = (share) => share.given + (share.isFirst ? "" : `, which brings its total to ${share.total}`);
  return [
    ...describeCall(boxes.get(step.box)),
    element("h3", "", "1. The gradient of the result arrives"),
    table("gradient", step.arrived.map(([role, name, text]) => [`${role}, the grad of ${name}, is`, text])),
    element("h3", "", "2. The rule runs"),
    ...rules.flatMap((rule) => [element("p", "note", rule.where), element("pre", "rule", rule.text)]),
    element("h3", "", step.shares.length ? "3. It gives each input a gradient" : "3. No input needs a gradient"),
    table("gradient shares", step.shares.map((share) => [`${share.name} gets`, outcome(share)])),
    position === last ? element("p", "", "That was the tape's first step, so the gradients are complete.") : "",
  ];
}

// Moving about

function toggle(cell) {
  cell.open = !cell.open;
  openedForStep = openedForStep.filter((other) => other !== cell);
  drawPicture();
  cell.element.firstChild.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function select(box) {
  const number = tape.steps.findIndex((step) => step.box === box.id);
  if (number >= 0) go(number + FIRST_RULE);
  else panel.replaceChildren(...describeCall(box), element("h3", "", "No gradient passes through this call."));
}

// The cells around a step open for it, and close again once it has left them.
function go(to) {
  position = Math.max(0, Math.min(last, to));
  const step = currentStep();
  const box = boxes.get(step?.box);
  openedForStep.forEach((cell) => (cell.open = false));
  openedForStep = lineage(box?.parent).filter((cell) => !cell.open);
  openedForStep.forEach((cell) => (cell.open = true));
  drawPicture();

  const introduction = document.getElementById("introduction").content.cloneNode(true);
  panel.replaceChildren(...(step ? describeStep(step) : position ? describeSeed() : [introduction]));
  slider.value = position;
  document.getElementById("position").textContent = position ? `Step ${position} of ${last}` : "Forward pass";
  for (const [id, end] of Object.entries({ first: 0, previous: 0, next: last, last })) {
    document.getElementById(id).disabled = position === end;
  }
  if (box) box.element.scrollIntoView({ block: "center", inline: "center" });
  else picture.scrollTo((picture.scrollWidth - picture.clientWidth) / 2, position ? picture.scrollHeight : 0);
}

const moves = { first: () => 0, previous: () => position - 1, next: () => position + 1, last: () => last };
const keys = { Home: moves.first, ArrowLeft: moves.previous, ArrowRight: moves.next, End: moves.last };
for (const [id, move] of Object.entries(moves)) document.getElementById(id).onclick = () => go(move());
document.onkeydown = (event) => {
  if (event.key in keys && !event.altKey && !event.metaKey) {
    event.preventDefault();
    go(keys[event.key]());
  }
};
slider.max = last;
slider.oninput = () => go(Number(slider.value));
index(tape.root, null);
go(0);
