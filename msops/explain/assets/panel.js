// The words and the mathematics of one step.

const MOST_FIGURES = 8;

function figures(items, draw) {
  const rest = items.length - MOST_FIGURES;
  return element("div", "figures", ...items.slice(0, MOST_FIGURES).flatMap(draw), rest > 0 && `and ${rest} more`);
}

const valueFigures = (named) =>
  figures(named, ([role, name]) => figure("", role === name ? name : `${role} is ${name}`, values.get(name)));
const gradientFigure = (caption, number) => figure("gradient", caption, tape.sketches[number]);

function code(className, number) {
  const { where, text } = tape.sources[number];
  return [element("pre", className, text), element("p", "note", where)];
}

function describeOverview() {
  const introduction = document.getElementById("introduction").content.cloneNode(true);
  const kinds = new Set([...boxes.values()].slice(1).flatMap((box) => [box.kind, box.isBackward && "backward"]));
  for (const swatch of introduction.querySelectorAll(".legend .box")) {
    if (!kinds.has(swatch.classList[1])) swatch.parentNode.remove();
  }
  return [introduction];
}

function heading(call) {
  const origin = boxes.get(call.origin);
  const formula = origin && callOf(callAt.get(origin.id)).formula;
  return [
    element("h2", "", boxes.get(call.box).title),
    origin && element("p", "origin", `Part of the gradient of ${origin.title}, which comes from this line:`),
    element("p", "note", call.where),
    call.line && element("pre", "", call.line),
    formula && element("p", "origin", `That gradient is ${formula.backward.replaceAll("\n", ";  ")}`),
  ];
}

const forwardMaths = (call) => element("div", "maths", call.formula?.forward ?? call.summary);
const settings = (call) => element("p", "note", [...call.settings, call.attributes].filter(Boolean).join(", "));

function describeCall(call) {
  return [
    ...heading(call),
    element("h3", "", "1. The inputs"),
    valueFigures(call.inputs),
    settings(call),
    element("h3", "", "2. The operator computes"),
    (call.formula || call.summary) && forwardMaths(call),
    call.kernel !== null && element("details", "", element("summary", "note", "Its source"), ...code("", call.kernel)),
    element("h3", "", "3. The result"),
    valueFigures(call.outputs),
    !stepAt.has(call.box) && element("p", "", "No gradient passes through this call."),
  ];
}

function describeSeed() {
  return [
    element("h2", "", "The backward pass starts at the output"),
    element("p", "", "Its gradient is given: all ones, unless sens says otherwise. With ones, every gradient that " +
      "follows is the derivative of the output's sum."),
    figures(tape.seeds, (seed) => gradientFigure(`grad of ${seed.name}`, seed.total)),
  ];
}

function describeShare(share, call) {
  const [role] = call.inputs.find(([, name]) => name === share.name);
  const [stretched, why] = share.stretch ?? [];
  return [
    why && element("p", "stretch", why),
    why && gradientFigure(`d${role}, before the sum`, stretched),
    gradientFigure(`${share.name} gets${why || role.includes(" ") ? "" : ` d${role}`}`, share.given),
    !share.isFirst && gradientFigure(`${share.name}'s total so far`, share.total),
  ];
}

function describeStep(step, call) {
  return [
    ...heading(call),
    element("h3", "", "1. The gradient of the result arrives"),
    figures(step.arrived, ([role, name, number]) => gradientFigure(`${role} is the grad of ${name}`, number)),
    element("h3", "", "2. The chain rule"),
    call.formula && element("div", "maths", element("div", "type", call.formula.forward), call.formula.backward),
    call.formula && element("p", "", call.formula.reason),
    ...(call.formula ? [] : step.rules.flatMap((number) => code("rule", number))),
    ...step.helpers.map(([name, summary]) => element("p", "", element("b", "", `${name}: `), summary)),
    element("h3", "", step.shares.length ? "3. Each input gets a gradient" : "3. No input needs a gradient"),
    figures(step.shares, (share) => describeShare(share, call)),
    step === tape.steps.at(-1) && element("p", "", "That was the tape's first step, so the gradients are complete."),
    call.formula && element("h3", "", "The rule in msops"),
    ...(call.formula ? step.rules.flatMap((number) => code("rule", number)) : []),
    element("h3", "", "In the forward pass"),
    !call.formula && call.summary && forwardMaths(call),
    valueFigures([...call.inputs, ...call.outputs]),
    settings(call),
  ];
}
