// Moving about. Position 0 is the overview. Then come the calls, the seed, and the gradient rules.

const SEED = tape.calls.length + 1;
const LAST = SEED + tape.steps.length;
const [SMALLEST, LEGIBLE, ROOMY, LARGEST] = [0.05, 0.7, 1.4, 3];
const [panel, slider] = ["panel", "slider"].map((id) => document.getElementById(id));
const callAt = new Map(tape.calls.map((call, number) => [call.box, number + 1]));
const stepAt = new Map(tape.steps.map((step, number) => [step.box, number + SEED + 1]));
const madeAt = new Map(tape.calls.flatMap((call, number) => call.outputs.map(([, name]) => [name, number + 1])));
let position = 0;
let openedForStep = [];
let zoom = 1;
let chosenZoom = null; // while there is none, the picture fits its frame

const stepOf = (at) => tape.steps[at - SEED - 1];
const callOf = (at) => tape.calls[(callAt.get(stepOf(at)?.box) ?? at) - 1];
const sharesAt = (at) => (at === SEED ? tape.seeds : (stepOf(at)?.shares ?? []));

function viewAt(at) {
  const [call, reached] = [callOf(at), at || LAST];
  const gradients = new Map();
  for (let earlier = SEED; earlier <= reached; earlier++) {
    sharesAt(earlier).forEach((share) => gradients.set(share.name, tape.sketches[share.total]));
  }
  const fresh = new Set(sharesAt(at).map((share) => share.name));
  return {
    gradients,
    fresh,
    flowing: at < SEED ? new Set(call?.inputs.map(([, name]) => name)) : fresh,
    active: new Set(lineage(boxes.get(call?.box)).map((box) => box.id)),
    origin: call?.origin,
    isComputed: (name) => (madeAt.get(name) ?? 0) <= reached,
    isWaiting: (box) => callAt.get(box.id) > reached,
  };
}

function redraw() {
  drawPicture(viewAt(position));
  scale();
}

// Unless the reader has chosen, the whole width shows, and the whole height too if the text stays legible.
function scale() {
  const { offsetWidth: width, offsetHeight: height, style } = tape.root.inside;
  const [across, down] = [(picture.offsetWidth - 40) / width, (picture.offsetHeight - 26) / height];
  zoom = clamp(chosenZoom ?? Math.min(across, Math.max(down, position ? 0.9 : LEGIBLE), ROOMY), SMALLEST, LARGEST);
  style.transform = `scale(${zoom})`;
  sheet.style = `width: ${width * zoom}px; height: ${height * zoom}px`;
}

// What is in the middle of the frame stays there.
function zoomTo(wish) {
  const { clientWidth, clientHeight } = picture;
  const x = (picture.scrollLeft + clientWidth / 2) / picture.scrollWidth;
  const y = (picture.scrollTop + clientHeight / 2) / picture.scrollHeight;
  chosenZoom = wish;
  scale();
  picture.scrollTo(x * picture.scrollWidth - clientWidth / 2, y * picture.scrollHeight - clientHeight / 2);
}

function toggle(group) {
  group.open = !group.open;
  openedForStep = openedForStep.filter((other) => other !== group);
  redraw();
  group.controls.face.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function showTurn(loop, turn) {
  loop.turn = clamp(turn, 0, loop.rows.length - 1);
  redraw();
}

// In the forward pass an operator leads to its call, and otherwise to its gradient rule, if that ran.
function select(box) {
  const isForward = position > 0 && position < SEED;
  go((!isForward && stepAt.get(box.id)) || callAt.get(box.id));
}

// The cells around a step open for it, and close again once it has left them. Its loops show its turn.
function go(to) {
  position = clamp(to, 0, LAST);
  const [call, step] = [callOf(position), stepOf(position)];
  const box = boxes.get(call?.box);
  openedForStep.forEach((group) => (group.open = false));
  openedForStep = lineage(box?.parent).filter((group) => !group.open);
  openedForStep.forEach((group) => (group.open = true));
  for (const turn of lineage(box).filter((group) => group.kind === "turn")) {
    turn.parent.turn = turn.parent.rows.findIndex(([other]) => other === turn);
  }
  redraw();

  const parts = step ? describeStep(step, call) : call ? describeCall(call) : position ? describeSeed() : describeOverview();
  panel.replaceChildren(...parts.filter(Boolean));
  panel.scrollTop = 0;
  const [forward, backward] = [`Forward ${position} of ${SEED - 1}`, `Backward ${position - SEED} of ${LAST - SEED}`];
  const label = position >= SEED ? backward : position ? forward : "Overview";
  Object.assign(slider, { value: position, ariaValueText: label });
  document.getElementById("position").textContent = label;
  for (const [id, end] of Object.entries({ first: 0, previous: 0, next: LAST, last: LAST })) {
    document.getElementById(id).ariaDisabled = position === end; // `disabled` would drop the focus
  }
  if (box) box.element.scrollIntoView({ block: "center", inline: "center" });
  else picture.scrollTo((picture.scrollWidth - picture.clientWidth) / 2, position ? picture.scrollHeight : 0);
}

const commands = [
  ["first", ["Home"], () => go(0)],
  ["previous", ["ArrowLeft"], () => go(position - 1)],
  ["next", ["ArrowRight"], () => go(position + 1)],
  ["turn", ["b", "B"], () => go(SEED)],
  ["last", ["End"], () => go(LAST)],
  ["smaller", ["-"], () => zoomTo(zoom / 1.25)],
  ["fit", ["0"], () => zoomTo(null)],
  ["larger", ["+", "="], () => zoomTo(zoom * 1.25)],
];
for (const [id, , action] of commands) document.getElementById(id).onclick = action;

// With Shift, the left and right arrows scroll the picture.
document.onkeydown = (event) => {
  const [, , action] = commands.find(([, keys]) => keys.includes(event.key)) ?? [];
  if (!action || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  const sideways = event.shiftKey && { ArrowLeft: -80, ArrowRight: 80 }[event.key];
  if (sideways) picture.scrollBy(sideways, 0);
  else action();
};
window.onresize = scale;
slider.max = LAST;
slider.oninput = () => go(Number(slider.value));
index(tape.root, null);
go(0);
