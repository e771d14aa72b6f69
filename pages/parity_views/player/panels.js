// The three panels that move. Each draws one frame on a Sheet, and can list that frame as rows.

const tokenName = (index) => `${(index >> 1) + 1}${"ab"[index & 1]}`;
const short = (value) => String(Number(value.toPrecision(3))).replace("-", "−");
const percent = (share) => (share >= 1 ? "100%" : `${Math.min(99.9, 100 * share).toFixed(1)}%`);
const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

// A canvas in CSS pixels, which remembers the hover text of what is drawn on it.
class Sheet {
  constructor(canvas, width, height, scale, theme) {
    const [across, down] = [Math.round(width * scale), Math.round(height * scale)];
    if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
    Object.assign(this, { width, height, theme, pen: canvas.getContext("2d"), regions: [] });
    this.pen.setTransform(scale, 0, 0, scale, 0, 0);
    this.pen.clearRect(0, 0, width, height);
    this.pen.font = `11.5px ${theme.font}`;
    this.pen.textBaseline = "middle";
  }

  box(x, y, width, height, colour, opacity = 1) {
    this.pen.globalAlpha = opacity;
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  }

  text(words, x, y, align = "center") {
    this.pen.globalAlpha = 0.75;
    this.pen.fillStyle = this.theme.text;
    this.pen.textAlign = align;
    this.pen.fillText(words, x, y);
  }

  upright(words, y) {
    this.pen.save();
    this.pen.translate(7, y);
    this.pen.rotate(-Math.PI / 2);
    this.text(words, 0, 0);
    this.pen.restore();
  }

  hover(x, y, width, height, describe) {
    this.regions.push({ x, y, width, height, describe });
  }

  describe(x, y) {
    return this.regions.find((r) => x >= r.x && x < r.x + r.width && y >= r.y && y < r.y + r.height)?.describe();
  }

  // Entries are [words, colour, height of the swatch].
  legend(entries) {
    let x = 0;
    for (const [words, colour, height] of entries) {
      this.box(x, 11 - height / 2, 10, height, colour);
      this.text(words, x + 14, 11, "left");
      x += 24 + this.pen.measureText(words).width;
    }
  }

  // Axes for one bar to each label. Returns where bars go.
  barAxes(labels, ticks, format, xTitle, yTitle) {
    const [left, top, bottom] = [52, 30, this.height - 38];
    const slot = (this.width - left) / labels.length;
    const y = (value) => bottom - ((bottom - top) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
    for (const tick of ticks) {
      this.box(left, y(tick) - 0.5, this.width - left, 1, this.theme.text, tick ? 0.08 : 0.3);
      this.text(format(tick), left - 5, y(tick), "right");
    }
    const room = this.pen.measureText(labels.at(-1)).width + 3;
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(room / slot)));
    labels.forEach((label, i) => i % every || this.text(label, left + slot * (i + 0.5), bottom + 11));
    this.text(xTitle, (left + this.width) / 2, this.height - 8);
    this.upright(yTitle, (top + bottom) / 2);
    return {
      bar: (i, value, colour, from = 0.14, to = 0.86) =>
        this.box(left + slot * (i + from), y(0), slot * (to - from), y(value) - y(0), colour),
      mark: (i, value, colour) => this.box(left + slot * (i + 0.03), y(value) - 1.25, slot * 0.94, 2.5, colour),
      hover: (i, describe) => this.hover(left + slot * i, top, slot, bottom - top, describe),
    };
  }
}

const accuracyPanel = {
  title: "Accuracy by length",
  rows: (run, frame) =>
    run.lengths.map((length, i) => ({
      length,
      accuracy: frame.accuracy[i],
      majority_baseline: run.baseline[i],
      held_out: frame.heldOut?.[run.heldOut.lengths.indexOf(length)],
      pinned: frame.pinned?.accuracy[run.pinned.lengths.indexOf(length)],
    })),
  summary: (run, frame) => `The worst length has ${percent(Math.min(...frame.accuracy))} right.`,
  draw(sheet, run, frame) {
    const { yes, no, guide, pinned } = run.colours;
    const axes = sheet.barAxes(run.lengths, [0, 0.5, 1], (t) => `${100 * t}%`, "String length", "Strings right");
    sheet.legend([
      ...(run.heldOut ? [["Training", yes, 10], ["Held out", no, 10]] : []),
      [run.heldOut ? "Baseline" : "Majority baseline", guide, 2.5],
      ...(run.pinned ? [["Pinned", pinned, 2.5]] : []),
    ]);
    this.rows(run, frame).forEach((row, i) => {
      const tested = row.held_out !== undefined;
      axes.bar(i, row.accuracy, yes, 0.14, tested ? 0.5 : 0.86);
      if (tested) axes.bar(i, row.held_out, no, 0.5, 0.86);
      axes.mark(i, row.majority_baseline, guide);
      if (row.pinned !== undefined) axes.mark(i, row.pinned, pinned);
      const more = () => (tested ? `, ${percent(row.held_out)} held out` : "");
      axes.hover(i, () => `Length ${row.length}: ${percent(row.accuracy)} right${more()}`);
    });
  },
};

const scoresPanel = {
  title: "Token scores",
  rows: (run, frame) =>
    Array.from(frame.scores, (score, i) => ({ token: tokenName(i), score, pinned: frame.pinned?.scores[i] })),
  summary: (run, frame) =>
    `Scores run from ${short(Math.min(...frame.scores))} to ${short(Math.max(...frame.scores))}.`,
  draw(sheet, run, frame) {
    const { yes, no, pinned } = run.colours;
    const rows = this.rows(run, frame);
    const unit = 10 ** Math.floor(Math.log10(run.largestScore || 1));
    const limit = Math.ceil((run.largestScore || 1) / unit) * unit; // the same at every step, so growth shows
    const axes = sheet.barAxes(rows.map((row) => row.token), [-limit, 0, limit], short, "Position and letter", "Score");
    sheet.legend([["Votes yes", yes, 10], ["Votes no", no, 10], ...(run.pinned ? [["Pinned", pinned, 2.5]] : [])]);
    rows.forEach((row, i) => {
      axes.bar(i, row.score, row.score > 0 ? yes : no);
      if (row.pinned !== undefined) axes.mark(i, row.pinned, pinned);
      axes.hover(i, () => `${row.token}: ${short(row.score)}`);
    });
  },
};

const matrixPanel = {
  title: "Attention matrix",
  rows: (run, frame) =>
    run.cells.map(([key, query], i) => ({ key: tokenName(key), query: tokenName(query), score: frame.matrix[i] })),
  summary: (run, frame) => `The largest attention score has size ${short(largest(frame.matrix))}.`,
  draw(sheet, run, frame) {
    const { yes, no } = run.colours;
    const [size, left, top, bottom] = [2 * run.positions, 44, 24, sheet.height - 38];
    const [width, height] = [(sheet.width - left) / size, (bottom - top) / size];
    const limit = largest(frame.matrix); // rescaled at each step, or phase 1 would look blank
    const gap = height > 6 ? 1 : 0;
    run.cells.forEach(([key, query], i) => {
      const [x, y, value] = [left + query * width, top + key * height, frame.matrix[i]];
      sheet.box(x, y, width - gap, height - gap, sheet.theme.text, 0.06);
      if (limit) sheet.box(x, y, width - gap, height - gap, value > 0 ? yes : no, Math.abs(value) / limit);
      sheet.hover(x, y, width, height, () => `${tokenName(query)} looks at ${tokenName(key)}: ${short(value)}`);
    });
    const stride = (room, slot) => 2 ** Math.max(0, Math.ceil(Math.log2(room / slot)));
    for (let i = 0; i < size; i++) {
      if (i % stride(size > 18 ? 26 : 18, width) === 0) sheet.text(tokenName(i), left + (i + 0.5) * width, bottom + 11);
      if (i % stride(11, height) === 0) sheet.text(tokenName(i), left - 5, top + (i + 0.5) * height, "right");
    }
    const cropped = size < frame.scores.length ? `, first ${run.positions} positions` : "";
    sheet.text(`Last token${cropped}`, (left + sheet.width) / 2, sheet.height - 8);
    sheet.upright("Token it looks at", (top + bottom) / 2);
    sheet.legend([[`Looks more, up to ${short(limit)}`, yes, 10], ["Looks less", no, 10]]);
  },
};

const PANELS = [accuracyPanel, scoresPanel, matrixPanel];
