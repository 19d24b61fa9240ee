// Where things go. dagre lays out each connected part from left to right, and the parts fill rows.

const PART_GAP = { x: 44, y: 22 };

/** Boxes are {id, width, height}. Gives each box its `x` and `y`, each edge its `route`, and the size of the whole. */
function layOut(boxes, edges, roomWidth) {
  const whole = new dagre.graphlib.Graph();
  for (const box of boxes) whole.setNode(box.id, box);
  for (const edge of edges) whole.setEdge(edge.from, edge.to);
  const parts = dagre.graphlib.alg
    .components(whole)
    .map((ids) =>
      layOutPart(
        boxes.filter(({ id }) => ids.includes(id)),
        edges.filter(({ from }) => ids.includes(from)),
      ),
    )
    .sort((a, b) => b.points.length - a.points.length);

  const width = Math.max(roomWidth, ...parts.map((part) => part.width));
  const placed = [];
  for (const part of parts) {
    // The highest free place at the left edge or beside an earlier part.
    const beside = [0, ...placed.map((other) => other.right)].filter((x) => x + part.width <= width);
    const floor = (x) =>
      Math.max(
        0,
        ...placed
          .filter((other) => other.x < x + part.width + PART_GAP.x && other.right > x)
          .map((other) => other.bottom),
      );
    const x = beside.reduce((best, each) => (floor(each) < floor(best) ? each : best));
    const y = floor(x);
    for (const point of part.points) Object.assign(point, { x: point.x + x, y: point.y + y });
    placed.push({ x, right: x + part.width + PART_GAP.x, bottom: y + part.height + PART_GAP.y });
  }
  const furthest = (side) => Math.max(...placed.map((part) => part[side]));
  return { width: furthest("right") - PART_GAP.x, height: furthest("bottom") - PART_GAP.y };
}

function layOutPart(boxes, edges) {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 12, edgesep: 16, ranksep: 80 });
  for (const box of boxes) graph.setNode(box.id, box);
  for (const edge of edges) graph.setEdge(edge.from, edge.to, {});
  dagre.layout(graph);

  // The boxes of a column get one width, and edges bend only between columns, so none runs behind a box.
  const columns = new Map();
  for (const { x, width } of boxes) columns.set(x, Math.max(width, columns.get(x) ?? 0));
  for (const box of boxes) box.width = columns.get(box.x);
  for (const edge of edges) {
    const [from, to] = [graph.node(edge.from), graph.node(edge.to)];
    const ahead = Math.sign(to.x - from.x);
    const side = ({ x, y }, which) => ({ x: x + (which * ahead * columns.get(x)) / 2, y });
    const crossed = graph
      .edge(edge.from, edge.to)
      .points.slice(1, -1)
      .filter(({ x }) => columns.has(x));
    edge.route = [side(from, 1), ...crossed.flatMap((point) => [side(point, -1), side(point, 1)]), side(to, -1)];
  }
  spreadEnds(graph, edges);

  const points = [...boxes, ...edges.flatMap((edge) => edge.route)];
  const top = Math.min(...points.map(({ y, height = 0 }) => y - height / 2));
  for (const point of points) point.y -= top;
  return { points, width: graph.graph().width, height: Math.max(...points.map(({ y, height = 0 }) => y + height / 2)) };
}

/** The edges at one side of a box meet it one below another, in the order in which they arrive. */
function spreadEnds(graph, edges) {
  const sides = new Map();
  for (const { from, to, route } of edges) {
    for (const [id, end, next] of [
      [from, route[0], route[1]],
      [to, route.at(-1), route.at(-2)],
    ]) {
      const key = `${end.x} ${id}`;
      sides.set(key, [...(sides.get(key) ?? []), { end, towards: next.y, height: graph.node(id).height }]);
    }
  }
  for (const ends of sides.values()) {
    ends.sort((a, b) => a.towards - b.towards);
    ends.forEach(({ end, height }, at) => (end.y += height * ((at + 1) / (ends.length + 1) - 0.5)));
  }
}
