const views = new WeakMap();

function loadLibrary() {
  window.livepapers3Dmol ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL("assets/vendor/3dmol/3Dmol-min.js", document.baseURI);
    script.onload = () => resolve(window.$3Dmol);
    script.onerror = reject;
    document.head.append(script);
  });
  return window.livepapers3Dmol;
}

function colourOf(value, { top, stops }) {
  const place = Math.min(1, value / top) * (stops.length - 1);
  const lower = Math.min(Math.floor(place), stops.length - 2);
  const mix = (at) => {
    const [from, to] = [lower, lower + 1].map((n) => parseInt(stops[n].slice(at, at + 2), 16));
    return Math.round(from + (to - from) * (place - lower)).toString(16).padStart(2, "0");
  };
  return `#${mix(1)}${mix(3)}${mix(5)}`;
}

function drawLetters(box, data) {
  const blocks = [];
  for (let start = 0; data.letters && start < data.sequence.length; start += 10) {
    const block = document.createElement("div");
    block.className = "block";
    block.dataset.start = start + 1;
    [...data.sequence.slice(start, start + 10)].forEach((letter, offset) => {
      const span = document.createElement("span");
      const value = data.values[start + offset];
      span.textContent = letter;
      span.dataset.at = start + offset;
      if (value > 0) {
        span.style.background = colourOf(value, data);
        span.style.color = value > 0.85 * data.top ? "#fff" : "#1c2430";
      }
      block.append(span);
    });
    blocks.push(block);
  }
  box.replaceChildren(...blocks);
}

// Turn the strongest residue toward the reader, so that it is not hidden behind the rest.
function faceThePeak(viewer, atoms, data) {
  const peak = atoms.reduce((best, atom) => (level(atom, data) > level(best, data) ? atom : best));
  const [x, y, z] = ["x", "y", "z"].map(
    (axis) => peak[axis] - atoms.reduce((sum, atom) => sum + atom[axis], 0) / atoms.length,
  );
  const turn = [y, -x, 0, Math.hypot(x, y, z) + z];
  const size = Math.hypot(...turn);
  if (size > 1e-6) viewer.setView([...viewer.getView().slice(0, 4), ...turn.map((part) => part / size)]);
}

const level = (atom, data) => data.values[atom.position] ?? 0;

// 3Dmol paints after nearly every call, ten times for a new structure. Only the last is seen.
function inOneFrame(viewer, change) {
  viewer.show = () => {};
  try {
    change();
  } finally {
    delete viewer.show;
  }
  viewer.render();
}

async function drawStructure(view, box, describe) {
  const library = await loadLibrary();
  const data = view.data;
  if (!box.isConnected || !data.pdb) return;
  const viewer = (view.viewer ??= library.createViewer(box, { backgroundAlpha: 0, antialias: true, cartoonQuality: 6 }));
  inOneFrame(viewer, () => arrange(view, describe));
}

function arrange(view, describe) {
  const { viewer, data } = view;
  const shape = data.pdb + data.positions;
  const isNew = view.shape !== shape;
  if (isNew) {
    view.shape = shape;
    viewer.clear();
    view.atoms = viewer.addModel(data.pdb, "pdb").selectedAtoms({});
    let residue = -1;
    let last = null;
    for (const atom of view.atoms) {
      const name = `${atom.resi} ${atom.icode}`;
      if (name !== last) residue += 1;
      last = name;
      atom.position = data.positions[residue];
    }
    viewer.setHoverDuration(60);
    viewer.setHoverable({}, true, (atom) => describe(atom.position), () => describe());
  }
  const colorfunc = (atom) => colourOf(level(atom, data), data);
  viewer.setStyle({}, { cartoon: { colorfunc, arrows: true } });
  const strong = (atom) => atom.atom === "CA" && level(atom, data) > 0.5 * data.top;
  // Spheres help a few residues stand out, but would bury a whole domain.
  if (view.atoms.filter(strong).length <= 25) {
    viewer.addStyle({ predicate: strong }, { sphere: { colorfunc, radius: 1.3 } });
  }
  if (view.atoms.length === data.positions.length) {
    viewer.addStyle({}, { cartoon: { style: "trace", colorfunc } }); // alpha carbons only
  }
  if (isNew) {
    viewer.resize();
    viewer.zoomTo();
    viewer.zoom(1.02);
    faceThePeak(viewer, view.atoms, data);
  }
  viewer.container.dataset.colours = new Set(view.atoms.map(colorfunc)).size;
}

export default function ({ data, parentElement }) {
  const find = (name) => parentElement.querySelector(`.${name}`);
  if (!views.has(parentElement)) views.set(parentElement, {});
  const view = views.get(parentElement);
  view.data = data;

  const describe = (at) => {
    const { sequence, values, pdb } = view.data;
    const hint = pdb ? "Drag to turn" : "";
    find("readout").textContent = sequence[at] ? `${sequence[at]}${+at + 1}: ${values[at].toFixed(2)}` : hint;
  };
  const point = (at) => {
    describe(at);
    if (!view.viewer || !view.data.pdb) return;
    const atom = view.atoms.find((one) => one.atom === "CA" && one.position === +at);
    inOneFrame(view.viewer, () => {
      view.viewer.removeAllShapes();
      if (atom) view.viewer.addSphere({ center: atom, radius: 1.8, color: "#3d85d1" });
    });
  };

  find("ramp").style.background = `linear-gradient(to right, ${data.stops.join(",")})`;
  find("top").textContent = `${data.top.toFixed(1)} activation`;
  describe();
  drawLetters(find("letters"), data);
  find("letters").hidden = !data.letters;
  find("letters").style.maxHeight = data.pdb ? "" : `${data.height + 120}px`;
  find("letters").onmouseover = (event) => point(event.target.dataset.at);
  find("letters").onmouseleave = () => point();
  find("save").onclick = () => {
    Object.assign(document.createElement("a"), { href: view.viewer.pngURI(), download: "structure.png" }).click();
  };

  const box = find("structure");
  box.hidden = find("save").hidden = !data.pdb;
  box.style.height = `${data.height}px`;
  if (data.pdb) {
    drawStructure(view, box, describe).catch((error) => {
      box.textContent = "The 3D view could not start. It needs a browser with WebGL.";
      console.error(error);
    });
  }
  return () => view.viewer?.clear();
}
