// A graph on a canvas. vis-network draws it, and tells what lies under the pointer.

const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const DASHES = { forecast: [8, 4], topic: [1, 4] };
const SMALLEST_SCALE = 0.78; // below this a label is hard to read, so the picture scrolls instead
const LARGEST_SCALE = 1.1;
const MARGIN = 8;
const PADDING = { x: 9, y: 7 };
const SEGMENTER = new Intl.Segmenter("ja", { granularity: "word" });
const ruler = document.createElement("canvas").getContext("2d");

/** Japanese has no spaces to break at: cut a label into even lines, after a particle or else between words. */
function wrapped(label, width, most = 3) {
  const size = (text) => [...text].reduce((sum, character) => sum + (character < "\u0250" ? 0.6 : 1), 0);
  const even = Math.min(width, size(label) / Math.ceil(size(label) / width) + 1.5);
  const cut = (parts, finer) => parts.flatMap((part) => (size(part) > width ? finer(part) : part));
  const phrases = label
    .replace(/\s+/g, " ")
    .split(/(?<=[ ・]|[^ぁ-ん][がのをに](?![らりるれろっ]))|(?<=[ぁ-ん])(?=[^ぁ-ん・])/);
  const words = (text) => [...SEGMENTER.segment(text)].map(({ segment }) => segment);
  const lines = [];
  for (const part of cut(cut(phrases, words), Array.from)) {
    if (!lines.length || size(lines.at(-1) + part) > (part.length > 1 ? even : width + 1)) lines.push("");
    lines[lines.length - 1] += part;
  }
  return lines.slice(0, most).join("\n") + (lines.length > most ? "…" : "");
}

/** A centre grows with its edges, so that they do not all meet it at one point. */
function measured(node, edges) {
  const centre = node.role === "centre";
  const fontSize = centre ? 16 : 14;
  const lines = node.label.split("\n");
  ruler.font = `${fontSize}px ${themed("font")}`;
  const widest = Math.max(...lines.map((line) => ruler.measureText(line).width));
  const busiest = Math.max(...["from", "to"].map((end) => edges.filter((edge) => edge[end] === node.id).length));
  const height = Math.max(lines.length * fontSize + 2 * PADDING.y, centre ? 44 : 0, (centre ? 16 : 10) * (busiest + 1));
  return { ...node, fontSize, width: Math.ceil(widest) + 2 * PADDING.x + 2, height };
}

function boxOptions({ id, label, role, fill, forecast, x, y, width, height, fontSize }) {
  const centre = role === "centre";
  return {
    id,
    label,
    x,
    y,
    shape: "box",
    margin: { top: PADDING.y, bottom: PADDING.y, left: PADDING.x, right: PADDING.x },
    widthConstraint: { minimum: width - 2 * PADDING.x },
    heightConstraint: { minimum: height - 2 * PADDING.y },
    shapeProperties: { borderRadius: 6, borderDashes: forecast ? [5, 3] : false },
    borderWidth: forecast ? 2 : 1,
    color: {
      border: themed(forecast ? "forecast" : centre ? "ink" : role),
      background: fill ?? themed(centre ? "ink" : `${role}-fill`),
    },
    font: { face: themed("font"), size: fontSize, color: centre ? "white" : themed("ink"), vadjust: 1 },
  };
}

// vis-network joins the middles of nodes, so a route runs through nodes that cannot be seen.
const pointId = (edge, at) => `${edge.show} ${at}`;
const pointOptions = (edge) =>
  edge.route.map(({ x, y }, at) => ({
    id: pointId(edge, at),
    x,
    y,
    shape: "dot",
    size: 0.1,
    borderWidth: 0,
    color: "rgba(0,0,0,0)",
  }));

function curveOptions(edge) {
  const { route, stroke, width } = edge;
  return route.slice(1).map((_, at) => ({
    id: pointId(edge, at),
    from: pointId(edge, at),
    to: pointId(edge, at + 1),
    width,
    dashes: DASHES[stroke]?.map((length, isGap) => length + isGap * 1.5 * width) ?? false,
    color: { color: themed(stroke), highlight: themed("chosen") },
    // An arrowhead grows by three times its line's width. This takes some of that back.
    arrows: { to: { enabled: at === route.length - 2, scaleFactor: 0.58 - width / 9 } },
    arrowStrikethrough: false,
    selectionWidth: 0,
    smooth: { type: "cubicBezier", forceDirection: "horizontal", roundness: 0.72 },
  }));
}

/**
 * Nodes are {id, label, title, role, changes}, and edges {from, to, stroke, width, title, show}.
 * Call `mount` once `element` is in the page. It then holds `boxes` and `edges` as placed, and the `network`.
 */
function picture(nodes, edges, description) {
  const canvas = h("div");
  const element = h("div.picture", { role: "img", ariaLabel: description }, canvas);
  const boxes = nodes.map((node) => measured(node, edges));
  const curves = (edge) => edge.route.slice(1).map((_, at) => pointId(edge, at));
  const resizing = new ResizeObserver(() => requestAnimationFrame(fit));
  const room = () => element.clientWidth - 2 * MARGIN - 1;
  let network, size, scale, tall;

  function fit() {
    const fitting = Math.max(
      SMALLEST_SCALE,
      Math.min(LARGEST_SCALE, room() / size.width, Math.max(0.88, tall / size.height)),
    );
    if (!element.isConnected || fitting === scale) return;
    scale = fitting;
    const [width, height] = [size.width, size.height].map((length) => `${Math.floor(length * scale) + 2 * MARGIN}px`);
    Object.assign(canvas.style, { width, height });
    network.setSize(width, height);
    network.moveTo({ scale, position: { x: size.width / 2, y: size.height / 2 } });
    network.redraw();
  }

  function itemAt({ offsetX: x, offsetY: y }) {
    const [node, curve] = [network.getNodeAt({ x, y }), network.getEdgeAt({ x, y })];
    return boxes.find(({ id }) => id === node) ?? edges.find((edge) => curves(edge).includes(curve));
  }

  function mount() {
    tall = element.clientHeight - 2 * MARGIN;
    size = layOut(boxes, edges, room() / 0.95);
    network = new vis.Network(
      canvas,
      { nodes: [...edges.flatMap(pointOptions), ...boxes.map(boxOptions)], edges: edges.flatMap(curveOptions) },
      {
        physics: false,
        autoResize: false,
        layout: { improvedLayout: false },
        interaction: { selectable: false, dragNodes: false, dragView: false, zoomView: false },
      },
    );
    Object.assign(element, { network, boxes, edges });
    fit();
    resizing.observe(element);
    const centre = boxes.find(({ role }) => role === "centre");
    if (centre) element.scrollLeft = centre.x * scale - element.clientWidth / 2;
    canvas.onclick = (click) => {
      const item = itemAt(click);
      if (item) go(item.changes ?? { show: item.show });
    };
    canvas.onmousemove = (move) => {
      const item = itemAt(move);
      canvas.title = item?.title ?? "";
      canvas.style.cursor = item ? "pointer" : "";
    };
  }

  return {
    element,
    mount,
    highlight: (show) => network.selectEdges(edges.filter((edge) => edge.show === show).flatMap(curves)),
    unmount() {
      resizing.disconnect();
      network.destroy();
    },
  };
}

/** `meanings` says what each stroke stands for. */
const legend = (meanings, ...rest) =>
  h(
    "div.legend",
    Object.entries(meanings).map(([stroke, text]) => h("span", h(`i.stroke.${stroke}`), text)),
    rest,
  );
