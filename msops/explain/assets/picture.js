// The boxes and edges. A `view` says what is known at the present step: see `viewAt`.

const ARROW = 6;
const [picture, sheet] = ["picture", "sheet"].map((id) => document.getElementById(id));
const boxes = new Map();
const finalGradients = new Map(
  [...tape.seeds, ...tape.steps.flatMap((step) => step.shares)].map(({ name, total }) => [name, tape.sketches[total]]),
);

function index(box, parent) {
  Object.assign(box, { parent, turn: 0 });
  boxes.set(box.id, box);
  box.rows.flat().forEach((child) => index(child, box));
}

const clamp = (number, low, high) => Math.max(low, Math.min(high, number));
const lineage = (box) => (box ? [box, ...lineage(box.parent)] : []);
const contents = (box) => (box.kind === "loop" ? box.rows[box.turn][0] : box);
const openGroups = (box) => (box.open ? [contents(box), ...contents(box).rows.flat().flatMap(openGroups)] : []);

// Everything is drawn anew, so the focus is handed to the same control, or to that of the cell that now hides it.
function drawPicture(view) {
  const { box: focused, control } = document.activeElement.owner ?? {};
  sheet.replaceChildren(drawRows(tape.root, view));
  const drawings = openGroups(tape.root).map((group) => [group, drawEdges(group, view)]);
  drawings.forEach(([group, edges]) => group.inside.append(edges));
  const controls = lineage(focused).flatMap((box) => [box.controls?.[control], box.controls?.face]);
  controls.find((found) => found?.isConnected)?.focus({ preventScroll: true });
}

function drawRows(group, view) {
  const rows = group.rows.map((row) => element("div", "row", ...row.map((box) => drawBox(box, view))));
  group.inside = element("div", "rows", ...rows);
  return group.inside;
}

function drawBox(box, view) {
  const face = box.kind !== "lane" && drawFace(box, view);
  box.element = element("div", `box ${box.kind}`, face);
  box.controls = {};
  const states = {
    open: box.open,
    brief: box.kind === "cell" && !box.open && box.lines.length === 1,
    backward: box.isBackward,
    current: view.active.has(box.id) && !box.open,
    waiting: view.isWaiting(box),
    "source-of-step": view.origin === box.id,
  };
  for (const [name, holds] of Object.entries(states)) box.element.classList.toggle(name, holds);
  if (box.kind === "operator") makeControl(box, "face", face, () => select(box));
  if (box.rows.length) makeControl(box, "face", face, () => toggle(box)).ariaExpanded = box.open;
  if (box.open && box.kind === "loop") box.element.append(drawPager(box), drawTrend(box, view));
  if (box.open) box.element.append(drawRows(contents(box), view));
  return box.element;
}

function drawFace(box, view) {
  const lines = [["title", box.title], ...(box.open ? [] : box.lines)];
  const text = element("div", "", ...lines.map((line) => drawLine(line, view)));
  const face = element("div", "face", text);
  if (box.open || !box.figure) return face;
  const [name, hasGradient] = box.figure;
  const value = values.get(name);
  const parts = [["value", value, view.isComputed(name), ""]];
  if (hasGradient) {
    parts.push(["grad", view.gradients.get(name) ?? value, view.gradients.has(name), gradientClass(name, view)]);
  }
  if (value.form === "numbers") {
    const drawn = parts.map(([label, sketch, isKnown, role]) => element("div", role, label, matrix(sketch, isKnown)));
    text.append(element("div", "matrices", ...drawn));
  } else if (value.form === "heat") {
    for (const [label, sketch, isKnown, role] of parts) {
      const title = isKnown ? `${label} ${sketch.values}` : "";
      face.append(Object.assign(element("div", role, heatMap(sketch.sheets[0], isKnown)), { title }));
    }
  }
  return face;
}

const gradientClass = (name, view) =>
  view.fresh.has(name) ? "gradient fresh" : view.gradients.has(name) ? "gradient" : "gradient pending";

function drawLine([role, text, name], view) {
  if (role === "gradient") {
    [role, text] = [gradientClass(name, view), `grad  ${view.gradients.get(name)?.values ?? "not yet"}`];
  } else if (role === "value" && !view.isComputed(name)) {
    [role, text] = ["value pending", "value not yet"];
  }
  return Object.assign(element("div", `text ${role}`, text), { title: text });
}

function drawPager(loop) {
  const button = (name, sign, change) => {
    const made = makeControl(loop, name, element("button", "", sign), () => showTurn(loop, loop.turn + change));
    return Object.assign(made, { ariaLabel: `${name} turn`, ariaDisabled: !loop.rows[loop.turn + change] });
  };
  return element("div", "pager", button("Previous", "‹", -1), contents(loop).title, button("Next", "›", 1));
}

// A bar for each turn, as high as the logarithm of its result's gradient. One sees a gradient vanish or explode.
function drawTrend(loop, view) {
  const sizes = loop.rows.map(([turn]) => view.gradients.get(turn.figure?.[0])?.largest);
  const finals = loop.rows.map(([turn]) => finalGradients.get(turn.figure?.[0])?.largest).filter(Boolean);
  if (finals.length < 2) return "";
  const [low, high] = [Math.min, Math.max].map((extreme) => finals.reduce((a, b) => extreme(a, b)));
  const bars = sizes.map((size, turn) => {
    const height = size ? 15 + (85 * Math.log(size / low)) / Math.max(1, Math.log(high / low)) : 0;
    const bar = element("div", turn === loop.turn ? "shown" : "");
    return Object.assign(bar, { style: `height: ${clamp(height, 4, 100)}%`, onclick: () => showTurn(loop, turn) });
  });
  const label = `grad by turn, from ${low.toPrecision(2)} to ${high.toPrecision(2)} (log scale)`;
  return element("div", "trend gradient", element("div", "bars", ...bars), label);
}

function makeControl(box, control, target, action) {
  box.controls[control] = target;
  target.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  };
  return Object.assign(target, { tabIndex: 0, role: "button", onclick: action, owner: { box, control } });
}

// An edge goes straight down to the end of its source's row, and then curves through the gap.
function drawEdges(group, view) {
  const namespace = "http://www.w3.org/2000/svg";
  const drawing = document.createElementNS(namespace, "svg");
  const add = (className, outline) => {
    const path = drawing.appendChild(document.createElementNS(namespace, "path"));
    path.setAttribute("class", className);
    path.setAttribute("d", outline);
  };
  for (const [from, to, names, readers, entry] of group.edges) {
    const [source, target] = [boxes.get(from), boxes.get(to)];
    const [upper, lower, row] = [source.element, target.element, source.element.parentNode];
    const start = upper.offsetTop + (source.kind === "lane" ? 0 : upper.offsetHeight);
    const [x0, y0] = [upper.offsetLeft + upper.offsetWidth / 2, row.offsetTop + row.offsetHeight];
    const [x1, y1] = [lower.offsetLeft + lower.offsetWidth * entry, lower.offsetTop - ARROW];
    const middle = (y0 + y1) / 2;
    const isActive = names.some((name) => view.flowing.has(name)) && readers.some((id) => view.active.has(id));
    const active = isActive ? " active" : "";
    add(`edge${active}`, `M${x0} ${start}V${y0}C${x0} ${middle} ${x1} ${middle} ${x1} ${y1}v${ARROW}`);
    if (target.kind !== "lane") add(`arrow${active}`, `M${x1 - ARROW / 2} ${y1}h${ARROW}l${-ARROW / 2} ${ARROW}z`);
  }
  return drawing;
}
