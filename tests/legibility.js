// Lists the labels in Plotly figures that are cut off or that overlap.
() => {
  const SLACK = 2; // pixels; a text's box is a little larger than its ink

  function corners(text) {
    const { x, y, width, height } = text.getBBox();
    const [left, right] = [x + SLACK / 2, x + width - SLACK / 2];
    const [top, bottom] = [y + 1.5 * SLACK, y + height - 1.5 * SLACK];
    return [[left, top], [right, top], [right, bottom], [left, bottom]]
      .map(([a, b]) => new DOMPoint(a, b).matrixTransform(text.getScreenCTM()));
  }

  // Two rectangles, at any angle, are apart if a side of either separates them.
  function apart(one, other) {
    return [one, other].some((box) => [0, 1].some((side) => {
      const [dx, dy] = [box[side + 1].x - box[side].x, box[side + 1].y - box[side].y];
      const [a, b] = [one, other].map((points) => points.map((p) => p.x * dx + p.y * dy));
      return Math.max(...a) <= Math.min(...b) || Math.max(...b) <= Math.min(...a);
    }));
  }

  const faults = [];
  for (const figure of document.querySelectorAll(".js-plotly-plot")) {
    const frame = figure.querySelector(".main-svg").getBoundingClientRect();
    const name = figure.getAttribute("aria-label")?.slice(0, 50);
    const labels = [...figure.querySelectorAll(".main-svg text")]
      .filter((text) => text.textContent.trim() && text.checkVisibility({ opacityProperty: true }))
      .map((text) => ({ words: text.textContent, box: corners(text) }));
    const outside = ({ x, y }) =>
      x < frame.left || x > frame.right || y < frame.top || y > frame.bottom;
    labels.forEach(({ words, box }, index) => {
      if (box.some(outside)) faults.push(`${name}: "${words}" is cut off`);
      const other = labels.slice(0, index).find((earlier) => !apart(box, earlier.box));
      if (other) faults.push(`${name}: "${words}" overlaps "${other.words}"`);
    });
  }
  return faults;
}
