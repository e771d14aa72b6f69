// Play, pause and scrub through a run's snapshots. Nothing here talks to the server.

const PLAY_SECONDS = 9;
const ICONS = { Play: "M8 5v14l11-7z", Pause: "M6 5h4v14H6zM14 5h4v14h-4z" };
const players = new WeakMap();

function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

function unpackRun(data) {
  const unpacked = (part, names) => part && { ...part, ...Object.fromEntries(names.map((n) => [n, unpack(part[n])])) };
  const run = unpacked(data, ["accuracy", "scores", "matrix", "loss", "overall", "normU", "normW"]);
  run.heldOut = unpacked(data.heldOut, ["accuracy"]);
  run.pinned = unpacked(data.pinned, ["accuracy", "scores"]);
  run.largestScore = Math.max(largest(run.scores), largest(run.pinned?.scores ?? []));
  return run;
}

// Row `place` of a table with `count` rows. Only while playing does a place fall between two rows.
function rowAt(values, count, place) {
  const width = values.length / count;
  const [low, high, share] = [Math.floor(place) * width, Math.ceil(place) * width, place % 1];
  return values.slice(low, low + width).map((value, i) => value + share * (values[high + i] - value));
}

const placeOf = (steps, step) => steps.findLastIndex((candidate) => candidate <= step);

function frameAt(run, place) {
  const row = (values) => rowAt(values, run.steps.length, place);
  const [step] = row(run.steps);
  const pinnedRow = (values) => rowAt(values, run.pinned.steps.length, placeOf(run.pinned.steps, step));
  return {
    step,
    accuracy: row(run.accuracy),
    scores: row(run.scores),
    matrix: row(run.matrix),
    curves: [[row(run.loss)[0]], [row(run.normU)[0], row(run.normW)[0]]],
    heldOut: run.heldOut && row(run.heldOut.accuracy),
    pinned: run.pinned && { accuracy: pinnedRow(run.pinned.accuracy), scores: pinnedRow(run.pinned.scores) },
  };
}

function save(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}

// A line and dots over the two panels of the Plotly chart, which is replaced on each retrain.
class Cursor {
  constructor() {
    const make = (style) => {
      const part = document.createElement("div");
      part.className = "par-cursor";
      part.style.cssText = `position: absolute; left: 0; top: 0; pointer-events: none; ${style}`;
      return part;
    };
    const dot = () => make("width: 10px; height: 10px; margin: -5px; border-radius: 50%");
    const line = () => make("width: 2px; margin-left: -1px; opacity: 0.6");
    this.panels = [
      { line: line(), dots: [dot()], suffix: "" },
      { line: line(), dots: [dot(), dot()], suffix: "2" },
    ];
  }

  // Finds the chart and its axes. Returns whether they differ from last time.
  measure() {
    const plot = document.querySelector(".st-key-par_stage .js-plotly-plot");
    const holder = plot?.querySelector(".svg-container");
    const frames = this.panels.map(({ suffix }) => {
      const area = plot?.querySelector(`.nsewdrag[data-subplot="x${suffix}y${suffix}"]`);
      const [x, y] = [plot?.layout?.[`xaxis${suffix}`], plot?.layout?.[`yaxis${suffix}`]];
      if (!area || !x?.range || !y?.range) return null;
      const [left, top, width, height] = ["x", "y", "width", "height"].map((name) => +area.getAttribute(name));
      return { left, top, width, height, x: [...x.range], y: [...y.range], log: y.type === "log" };
    });
    const changed = holder !== this.holder || JSON.stringify(frames) !== JSON.stringify(this.frames);
    Object.assign(this, { holder, frames });
    return changed;
  }

  draw(frame, colours, theme) {
    const share = (value, [low, high]) => (value - low) / (high - low);
    const inside = (value) => value >= -1e-6 && value <= 1 + 1e-6;
    this.panels.forEach(({ line, dots }, panel) => {
      const area = this.frames[panel];
      if (!area) return;
      if (line.parentNode !== this.holder) this.holder.append(line, ...dots);
      const across = share(Math.log10(Math.max(1, frame.step)), area.x);
      const move = (part, down, colour) => {
        part.hidden = !(inside(across) && inside(down));
        part.style.background = colour;
        part.style.transform = `translate(${area.left + across * area.width}px, ${area.top + down * area.height}px)`;
      };
      line.style.height = `${area.height}px`;
      move(line, 0, theme.primary);
      frame.curves[panel].forEach((value, i) =>
        move(dots[i], 1 - share(area.log ? Math.log10(value) : value, area.y), panel ? colours.norm : colours.yes),
      );
    });
  }
}

class Player {
  constructor(root) {
    const find = (name) => root.querySelector(`.${name}`);
    [this.box, this.button, this.scrubber] = ["player", "play", "scrubber"].map(find);
    [this.readout, this.tip] = ["readout", "tip"].map(find);
    this.cursor = new Cursor();
    this.views = PANELS.map((panel) => this.addView(panel, root.querySelector("template")));
    find("panels").replaceChildren(...this.views.map((view) => view.figure));
    this.button.onclick = () => (this.playing ? this.pause() : this.play());
    this.scrubber.oninput = () => this.pause(Number(this.scrubber.value));
    this.resizing = new ResizeObserver(([{ contentRect }]) => {
      this.size = contentRect.width && [this.views[0].canvas.clientWidth, this.views[0].canvas.clientHeight];
      this.draw();
    });
    this.resizing.observe(this.box);
    // Streamlit tells nobody when the chart has been replaced, resized or zoomed.
    this.watching = setInterval(() => this.cursor.measure() && this.drawCursor(), 120);
    document.fonts.ready.then(() => this.draw());
    this.showButton();
  }

  addView(panel, template) {
    const figure = template.content.firstElementChild.cloneNode(true);
    const view = { panel, figure, canvas: figure.querySelector("canvas") };
    figure.querySelector("strong").textContent = panel.title;
    for (const [kind, write] of [["png", this.savePicture], ["csv", this.saveNumbers]]) {
      const button = figure.querySelector(`.${kind}`);
      button.ariaLabel = `Download ${panel.title.toLowerCase()} as ${kind.toUpperCase()}`;
      button.onclick = () => {
        this.pause();
        write.call(this, panel, `${panel.title.toLowerCase().replaceAll(" ", "-")}-step-${this.frame.step}.${kind}`);
      };
    }
    view.canvas.onpointermove = (event) => {
      const words = view.sheet?.describe(event.offsetX, event.offsetY);
      this.tip.hidden = !words;
      this.tip.textContent = words ?? "";
      const half = this.tip.offsetWidth / 2;
      const x = Math.max(half, Math.min(this.box.clientWidth - half, view.canvas.offsetLeft + event.offsetX));
      Object.assign(this.tip.style, { left: `${x}px`, top: `${view.canvas.offsetTop + event.offsetY}px` });
    };
    view.canvas.onpointerleave = () => (this.tip.hidden = true);
    return view;
  }

  get last() {
    return this.run.steps.length - 1;
  }

  // A new run keeps the step that was on show, so that a slider shows its effect at that step.
  load(data) {
    const step = !this.run || this.place === this.last ? Infinity : this.frame.step;
    const style = getComputedStyle(this.box);
    const variable = (name) => style.getPropertyValue(`--st-${name}-color`);
    this.theme = { text: style.color, font: style.fontFamily, primary: variable("primary"), page: variable("background") };
    this.run = unpackRun(data);
    this.place = placeOf(this.run.steps, step);
    this.scrubber.max = this.last;
    this.draw();
  }

  play() {
    if (this.place >= this.last) this.place = 0;
    let before;
    const tick = (now) => {
      const seconds = Math.min(0.1, (now - (before ?? now)) / 1000); // a stall skips nothing
      before = now;
      this.place += (seconds * this.last) / PLAY_SECONDS;
      if (this.place >= this.last) return this.pause(this.last);
      this.playing = requestAnimationFrame(tick);
      this.draw();
    };
    this.playing = requestAnimationFrame(tick);
    this.showButton();
  }

  pause(place = Math.round(this.place)) {
    cancelAnimationFrame(this.playing);
    Object.assign(this, { playing: 0, place });
    this.showButton();
    this.draw();
  }

  showButton() {
    const action = this.playing ? "Pause" : "Play";
    this.button.querySelector("span").textContent = action;
    this.button.querySelector("path").setAttribute("d", ICONS[action]);
  }

  draw() {
    const { run } = this;
    const nearest = Math.round(this.place);
    const step = `Step ${run.steps[nearest].toLocaleString("en")}`;
    const phase = run.steps[nearest] <= run.t0 && run.t0 ? 1 : 2;
    this.frame = frameAt(run, this.place);
    this.scrubber.value = nearest;
    this.scrubber.style.setProperty("--played", `${(100 * nearest) / this.last}%`);
    this.scrubber.ariaValueText = step;
    this.readout.textContent = `${step} · phase ${phase} · loss ${short(run.loss[nearest])} · ${percent(run.overall[nearest])} right`;
    this.drawCursor();
    for (const view of this.size ? this.views : []) {
      view.sheet = new Sheet(view.canvas, ...this.size, devicePixelRatio, this.theme);
      view.panel.draw(view.sheet, run, this.frame);
      if (!this.playing) view.canvas.ariaLabel = `${view.panel.title}. ${step}. ${view.panel.summary(run, this.frame)}`;
    }
  }

  drawCursor() {
    if (this.cursor.frames) this.cursor.draw(this.frame, this.run.colours, this.theme);
  }

  savePicture(panel, name) {
    const canvas = document.createElement("canvas");
    const sheet = new Sheet(canvas, 440, 290, 4, this.theme);
    sheet.box(0, 0, sheet.width, sheet.height, this.theme.page);
    panel.draw(sheet, this.run, this.frame);
    canvas.toBlob((blob) => save(name, blob));
  }

  saveNumbers(panel, name) {
    const rows = panel.rows(this.run, this.frame);
    const columns = Object.keys(rows[0]).filter((column) => rows.some((row) => row[column] !== undefined));
    const cell = (value) => (typeof value === "number" ? Number(value.toPrecision(7)) : value);
    const lines = [["step", ...columns], ...rows.map((row) => [this.frame.step, ...columns.map((c) => cell(row[c]))])];
    save(name, new Blob([lines.join("\n"), "\n"], { type: "text/csv" }));
  }

  stop() {
    cancelAnimationFrame(this.playing);
    clearInterval(this.watching);
    this.resizing.disconnect();
  }
}

export default function ({ data, parentElement }) {
  if (!players.has(parentElement)) players.set(parentElement, new Player(parentElement));
  const player = players.get(parentElement);
  player.load(data);
  return () => {
    player.stop();
    players.delete(parentElement);
  };
}
