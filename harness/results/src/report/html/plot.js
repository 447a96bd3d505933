// Plots error against input magnitude, with the limit.
"use strict";

/** @typedef {{unit: string, worst: number, input: string, limit?: number, curve?: [number, number][]}} Accuracy */

/** @param {number} error */
function formatError(error) {
  return error > 3e38 ? "unbounded" : String(Number(error.toPrecision(3)));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function createSvgElement(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.textContent = text;
  return node;
}

/**
 * Errors far above the limit are clamped to the top edge, so that the limit stays readable.
 * @param {Accuracy} accuracy
 */
function createPlot({ curve = [], limit, unit }) {
  const [left, right, top, bottom] = [60, 620, 20, 160];
  const exponents = curve.map(([exponent]) => exponent);
  const [minExponent, maxExponent] = [Math.min(...exponents), Math.max(...exponents)];
  const maxError = Math.max(...curve.map(([, error]) => error));
  const axisMax = (limit ? Math.min(Math.max(maxError, limit * 1.2), limit * 3) : maxError) || 1;
  /** @param {number} exponent */
  const getX = (exponent) => left + ((right - left) * (exponent - minExponent)) / (maxExponent - minExponent || 1);
  /** @param {number} error */
  const getY = (error) => bottom - ((bottom - top) * Math.min(error, axisMax)) / axisMax;

  const svg = createSvgElement("svg", {
    viewBox: "0 0 640 196",
    role: "img",
    "aria-label": "error by input magnitude",
  });
  svg.append(
    createSvgElement("path", { class: "axis", fill: "none", d: `M${left} ${top}V${bottom}H${right}` }),
    createSvgElement("text", { x: left, y: 11 }, `error (${unit})`),
    createSvgElement(
      "text",
      { x: (left + right) / 2, y: 192, "text-anchor": "middle" },
      "magnitude of the first input",
    ),
  );
  for (const error of [0, axisMax]) {
    const label = (error && maxError > axisMax ? "≥" : "") + formatError(error);
    svg.append(createSvgElement("text", { x: left - 6, y: getY(error) + 4, "text-anchor": "end" }, label));
  }
  for (const exponent of new Set(
    [0, 1, 2, 3, 4].map((tick) => Math.round(minExponent + ((maxExponent - minExponent) * tick) / 4)),
  )) {
    svg.append(
      createSvgElement("text", { x: getX(exponent), y: bottom + 15, "text-anchor": "middle" }, `2^${exponent}`),
    );
  }
  if (limit !== undefined) {
    svg.append(
      createSvgElement("path", { class: "limit", d: `M${left} ${getY(limit)}H${right}` }),
      createSvgElement("text", { x: right, y: getY(limit) - 4, "text-anchor": "end" }, `limit ${formatError(limit)}`),
    );
  }
  for (const [exponent, error] of curve) {
    const className = error > (limit ?? Infinity) ? "outside" : "inside";
    const dot = createSvgElement("circle", { class: className, cx: getX(exponent), cy: getY(error), r: 2.5 });
    dot.append(createSvgElement("title", {}, `2^${exponent}: ${formatError(error)} ${unit}`));
    svg.append(dot);
  }
  return svg;
}
