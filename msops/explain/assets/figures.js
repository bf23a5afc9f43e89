"use strict";
// Tensors as matrices and heat maps.

const tape = JSON.parse(document.getElementById("data").textContent);
const values = new Map(tape.values.map(([name, number]) => [name, tape.sketches[number]]));

// Strings become text nodes, so no name is ever read as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

// With `isKnown` false, these two draw the empty place of what is still to be computed.
function matrix(sketch, isKnown = true) {
  const cell = (number, shade) => {
    const made = element("td", "", number);
    made.style = isKnown ? `background: ${tape.palette[shade]}66` : "visibility: hidden";
    return made;
  };
  const row = (numbers, y) => element("tr", "", ...numbers.map((number, x) => cell(number, sketch.sheets[0][y][x])));
  const table = element("table", "matrix", ...sketch.numbers.map(row));
  const widths = sketch.numbers[0].map((_, x) => Math.max(3, ...sketch.numbers.map((numbers) => numbers[x].length)));
  table.style.setProperty("--letters", widths.reduce((sum, width) => sum + width + 1.5, 0));
  return table;
}

function heatMap(sheet, isKnown = true) {
  const canvas = Object.assign(element("canvas", ""), { width: sheet[0].length, height: sheet.length });
  const pen = canvas.getContext("2d");
  for (const [y, row] of isKnown ? sheet.entries() : []) {
    for (const [x, shade] of [...row].entries()) {
      pen.fillStyle = tape.palette[shade];
      pen.fillRect(x, y, 1, 1);
    }
  }
  return canvas;
}

function largeHeatMap(sheet, _, sheets) {
  const canvas = heatMap(sheet);
  const pixel = (sheets.length > 1 ? 54 : sheet.length > 8 ? 96 : 200) / Math.max(canvas.width, canvas.height);
  canvas.style = `width: ${Math.max(12, pixel * canvas.width)}px; height: ${Math.max(12, pixel * canvas.height)}px`;
  return canvas;
}

function figure(className, caption, sketch) {
  const isHeat = sketch.sheets.length && !sketch.numbers.length;
  const heat = () => element("div", "sheets", ...sketch.sheets.map(largeHeatMap));
  return element(
    "figure",
    className,
    element("figcaption", "", element("b", "", caption), " ", element("span", "type", sketch.type)),
    isHeat ? heat() : sketch.form === "text" ? element("div", "number", sketch.values) : matrix(sketch),
    isHeat && element("div", "note", sketch.values),
    isHeat && element("div", "note", sketch.note),
  );
}
