// Draws a Plotly figure and updates it in place. See _plot.py for why.
const plots = new WeakMap();

function loadPlotly() {
  window.livepapersPlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL("assets/vendor/plotly/plotly-cartesian.min.js", document.baseURI);
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    document.head.append(script);
  });
  return window.livepapersPlotly;
}

function themeOf(element) {
  const style = getComputedStyle(element);
  const [text, background, border, family] = ["text-color", "background-color", "border-color", "font"]
    .map((name) => style.getPropertyValue(`--st-${name}`).trim());
  const ink = (opacity) => `rgba(${[1, 3, 5].map((at) => parseInt(text.slice(at, at + 2), 16))},${opacity})`;
  const axis = (standoff) => ({
    gridcolor: ink(0.1),
    zerolinecolor: ink(0.16),
    tickcolor: ink(0.1),
    automargin: true,
    title: { font: { size: 13 }, standoff },
  });
  return {
    font: { color: ink(0.76), family, size: 11.5 },
    legend: { font: { color: text }, bgcolor: "rgba(0,0,0,0)" },
    paper_bgcolor: background,
    plot_bgcolor: background,
    xaxis: { ...axis(14), showgrid: false, zeroline: false },
    yaxis: axis(16),
    margin: { pad: 6, l: 0, r: 0 },
    hoverlabel: { bgcolor: background, bordercolor: border, font: { color: text, family, size: 12 } },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: ink(0.45), activecolor: text },
  };
}

async function draw(plot) {
  const Plotly = await loadPlotly();
  const { element, data } = plot;
  const theme = themeOf(element.parentElement ?? element);
  const full = document.fullscreenElement === element;
  const size = { width: Math.max(plot.width, data.minWidth), height: full ? innerHeight : data.height };
  const state = JSON.stringify([theme, size]) + data.figure;
  if (!element.isConnected || !plot.width) return;
  element.classList.toggle("scrolls", plot.width < data.minWidth);
  if (state === plot.drawn) return;
  const isFirst = !plot.drawn;
  plot.drawn = state;

  const figure = JSON.parse(data.figure);
  const template = {
    layout: { ...figure.layout.template?.layout, ...theme },
    data: { heatmap: [{ colorbar: { outlinewidth: 0 } }] },
  };
  const swipes = matchMedia("(pointer: coarse)").matches ? { dragmode: false } : {}; // scroll, not zoom
  await Plotly.react(element, figure.data, { ...figure.layout, ...size, ...swipes, template }, plot.config);
  if (isFirst) element.on("plotly_click", ({ points: [point] }) => plot.click(point));
}

function create(parent, fileName) {
  const element = parent.appendChild(document.createElement("div"));
  element.setAttribute("role", "figure");
  const fullScreen = {
    name: "fullscreen",
    title: "Full screen",
    icon: { width: 20, height: 20, path: "M1 1h7v2H3v5H1zM19 1v7h-2V3h-5V1zM1 19v-7h2v5h5v2zM19 19h-7v-2h5v-5h2z" },
    click: () => (document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen()),
  };
  const config = {
    displayModeBar: true,
    displaylogo: false,
    showSendToCloud: false,
    showTips: false,
    modeBarButtons: [["resetScale2d", "toImage", fullScreen]],
    toImageButtonOptions: { format: "svg", filename: fileName },
  };
  const plot = { element, config };
  plot.resizing = new ResizeObserver(([entry]) => {
    plot.width = Math.floor(entry.contentRect.width);
    requestAnimationFrame(() => draw(plot)); // drawing may resize it, which an observer must not do
  });
  plot.resizing.observe(element);
  return plot;
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!data) return void loadPlotly();
  if (!plots.get(parentElement)?.element.isConnected) plots.set(parentElement, create(parentElement, data.fileName));
  const plot = plots.get(parentElement);
  plot.data = data;
  plot.config.toImageButtonOptions.filename = data.fileName;
  plot.click = ({ x, y, customdata, curveNumber, pointIndex }) => {
    if (data.clickable) setTriggerValue("clicked", { x, y, customdata, trace: curveNumber, index: pointIndex });
  };
  plot.element.setAttribute("aria-label", data.alt);
  Object.assign(plot.element.style, { minHeight: `${data.height}px`, contain: "inline-size" });
  draw(plot);
  return () => {
    plots.delete(parentElement);
    plot.resizing.disconnect();
    window.Plotly?.purge(plot.element);
    plot.element.remove();
  };
}
