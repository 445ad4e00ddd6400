"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const { animation } = data;
const PALETTE = ["#ffd640", "#6edcff", "#ff7a6b", "#8be28b", "#c79bff", "#ffa64d"];
const ABSENT = 65535;
const MOST_TRACES = 60;
const TAIL_FRAMES = 6;

const byId = (id) => document.getElementById(id);
const whole = (number) => Math.round(number).toLocaleString("en-US");
const seconds = (time) => `${time.toFixed(1)} s`;

// Strings become text nodes, never markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function bar(share, color) {
  const made = element("div", "bar");
  Object.assign(made.style, { width: `${100 * share}%`, background: color });
  return made;
}

function table(id, headings, rows, otherwise) {
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const head = headings.length ? [row("th", headings)] : [];
  byId(id).append(rows.length ? element("table", "", ...head, ...rows.map((cells) => row("td", cells))) : element("p", "note", otherwise));
}

const codes = new DataView(Uint8Array.from(atob(animation.positions), (letter) => letter.charCodeAt(0)).buffer);

// In metres from the map's corner; null for an agent that is out of the world.
function place(frame, agent) {
  const at = 4 * (frame * animation.agents.length + agent);
  const code = [codes.getUint16(at, true), codes.getUint16(at + 2, true)];
  return code[0] === ABSENT ? null : code.map((value, axis) => (value / (ABSENT - 1)) * animation.size[axis]);
}

// One that comes back somewhere else has not walked there.
const isStep = (from, to) => from && to && Math.hypot(to[0] - from[0], to[1] - from[1]) < 30 * animation.interval + 1;

// A canvas whose units are metres from the map's corner.
function map(id, pixels) {
  const canvas = byId(id);
  const [width, height] = animation.size;
  const scale = pixels / Math.max(width, height);
  [canvas.width, canvas.height] = [pixels, Math.max(pixels / 3, height * scale)];
  const pen = canvas.getContext("2d");
  pen.setTransform(scale, 0, 0, scale, (canvas.width - width * scale) / 2, (canvas.height - height * scale) / 2);
  pen.lineCap = pen.lineJoin = "round";
  const fill = (color) => {
    pen.fillStyle = color;
    pen.fillRect(-pixels / scale, -pixels / scale, (3 * pixels) / scale, (3 * pixels) / scale);
  };
  return { pen, fill, pixel: pixels / 700 / scale };
}

function drawOutlines({ pen, pixel }, plain) {
  for (const [x, z, halfX, halfZ, heading, isRound, color] of data.outlines) {
    const [a, b] = [Math.max(halfX, pixel), Math.max(halfZ, pixel)];
    pen.save();
    pen.translate(x - animation.least[0], z - animation.least[1]);
    pen.rotate(-heading);
    pen.beginPath();
    if (isRound) pen.ellipse(0, 0, a, b, 0, 0, 2 * Math.PI);
    else pen.rect(-a, -b, 2 * a, 2 * b);
    pen.fillStyle = plain ?? color;
    pen.fill();
    pen.restore();
  }
}

// `head` is where it has got to after frame `last`.
function drawPath(pen, agent, first, last, head) {
  pen.beginPath();
  let from = null;
  for (let frame = first; frame <= last; frame++) {
    const to = place(frame, agent);
    if (to) pen[isStep(from, to) ? "lineTo" : "moveTo"](...to);
    from = to;
  }
  if (head && from) pen.lineTo(...head);
  pen.stroke();
}

// The same hue, light enough to show on a dark map.
function brightened(color) {
  const channels = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16) + 8);
  return `rgb(${channels.map((value) => (240 * value) / Math.max(...channels))})`;
}

function showAnimation() {
  const canvas = map("animation", 1300);
  const { pen, pixel } = canvas;
  const [slider, button, last] = [byId("time"), byId("play"), animation.frames - 1];
  const speed = Math.max(1, Math.round((last * animation.interval) / 30));
  const colors = animation.agents.map(([, , , color]) => brightened(color));
  const draw = () => {
    const [frame, part] = [Math.floor(slider.value), slider.value % 1];
    canvas.fill("#0c0d11");
    drawOutlines(canvas);
    animation.agents.forEach(([, , radius], agent) => {
      const color = colors[agent];
      const [from, to] = [place(frame, agent), place(Math.min(frame + 1, last), agent)];
      if (!from) return;
      const at = isStep(from, to) ? from.map((value, axis) => value + part * (to[axis] - value)) : from;
      const size = Math.max(radius, (animation.agents.length - agent < 30 ? 3.5 : 2) * pixel);
      Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth: size, globalAlpha: 0.3 });
      drawPath(pen, agent, Math.max(0, frame - TAIL_FRAMES), frame, at);
      pen.globalAlpha = 1;
      pen.beginPath();
      pen.arc(...at, size, 0, 2 * Math.PI);
      pen.fill();
    });
    byId("clock").textContent = seconds(data.start + slider.value * animation.interval);
  };
  let before = null;
  const advance = (now) => {
    if (button.textContent === "Pause" && before !== null && last > 0) {
      slider.value = (Number(slider.value) + (speed * (now - before)) / 1000 / animation.interval) % last;
      draw();
    }
    before = now;
    requestAnimationFrame(advance);
  };
  slider.max = last;
  slider.oninput = () => ((button.textContent = "Play"), draw());
  button.onclick = () => (button.textContent = button.textContent === "Play" ? "Pause" : "Play");
  if (matchMedia("(prefers-reduced-motion)").matches) button.textContent = "Play";
  const shown = animation.agents.length < animation.out_of ? `${whole(animation.agents.length)} of ${whole(animation.out_of)} shown. ` : "";
  byId("animation-note").textContent = `${shown}${whole(animation.size[0])} × ${whole(animation.size[1])} m, at ${speed}× speed.`;
  draw();
  requestAnimationFrame(advance);
}

function showTraces() {
  const canvas = map("traces", 700);
  canvas.fill("#0c0d11");
  drawOutlines(canvas, "#3a3f4b");
  const stride = Math.ceil(animation.agents.length / MOST_TRACES);
  const traced = animation.agents.map((_, agent) => agent).filter((agent) => (animation.agents.length - 1 - agent) % stride === 0);
  const kinds = [...new Set(traced.map((agent) => animation.agents[agent][1]))].reverse();
  for (const agent of traced) {
    const color = PALETTE[(kinds.length > 1 ? kinds.indexOf(animation.agents[agent][1]) : agent / stride) % PALETTE.length | 0];
    Object.assign(canvas.pen, { strokeStyle: color, lineWidth: 2 * canvas.pixel, globalAlpha: 0.7 });
    drawPath(canvas.pen, agent, 0, animation.frames - 1);
  }
  byId("traces-note").textContent = `${whole(traced.length)} of ${whole(animation.out_of)} paths.`;
}

function heat(share) {
  const stops = [[12, 13, 17], [90, 20, 110], [205, 55, 70], [250, 150, 30], [255, 250, 190]];
  const below = Math.min(3, Math.floor(4 * share));
  return stops[below].map((value, channel) => value + (4 * share - below) * (stops[below + 1][channel] - value));
}

function showDensity() {
  const canvas = map("density", 700);
  canvas.fill("#0c0d11");
  if (data.density) {
    const { counts, columns, side, least, scale } = data.density;
    const visited = counts.filter((count) => count > 0).sort((a, b) => a - b);
    const top = visited[Math.floor(0.995 * (visited.length - 1))];
    const cells = Object.assign(document.createElement("canvas"), { width: columns, height: counts.length / columns });
    const colors = counts.flatMap((count) => [...heat(Math.min(1, count / top) ** 0.7), 255]);
    cells.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(colors), columns), 0, 0);
    canvas.pen.drawImage(cells, least[0] - animation.least[0], least[1] - animation.least[1], cells.width * side, cells.height * side);
    byId("density-note").textContent = `Pale is ${(top * scale).toPrecision(2)} agents per m² on average.`;
  }
  drawOutlines(canvas, "#3a3f4b");
}

function showEvents() {
  const { names, bins, interval } = data.events;
  names.forEach((name, index) => {
    const counts = bins.map((bin) => bin[index]);
    const most = Math.max(0, ...counts);
    const column = (count, bin) => {
      const made = element("div", "");
      made.title = `${whole(count)} from ${seconds(data.start + bin * interval)}`;
      Object.assign(made.style, { height: `${(100 * count) / Math.max(most, 1)}%`, background: PALETTE[index % PALETTE.length] });
      return made;
    };
    const chart = element("div", "bins", ...counts.map(column));
    chart.style.height = `${Math.max(40, 190 / names.length)}px`;
    const ends = [seconds(data.start), `up to ${whole(most)} in ${seconds(interval)}`, seconds(data.end)];
    byId("events").append(name, chart, element("div", "ends", ...ends.map((text) => element("span", "", text))));
  });
  if (!names.length) byId("events").append(element("p", "note", "The scenario has no events."));
}

function showTables() {
  const { most, kinds } = data.noticed;
  const unseen = "No look gave a sighting.";
  const often = (it) => [`${data.kinds[it.kind]} ${it.id}`, whole(it.sightings), bar(it.sightings / most[0].sightings, it.color)];
  table("most", ["thing", "sightings", ""], most.map(often), unseen);
  const never = (it) => [
    data.kinds[it.kind],
    whole(it.sightings / it.things),
    `${whole(it.never)} of ${whole(it.things)}`,
    it.examples.join(", ") + (it.never > it.examples.length ? ", …" : ""),
  ];
  table("never", ["kind", "sightings each", "never noticed", "ids"], most.length ? kinds.map(never) : [], unseen);
  const total = data.stages.reduce((sum, [, time]) => sum + time, 1e-12);
  const stage = ([name, time], index) => [name, ((1000 * time) / Math.max(data.ticks, 1)).toFixed(2), bar(time / total, PALETTE[index])];
  table("stages", ["stage", "ms a tick", ""], data.stages.map(stage));
  table("settings", [], [...data.parameters, ["seed", data.seed], ["backend", data.device], ["state hash", data.hash]]);
}

function showHeadlines() {
  document.title = `${data.name} · Mindseye`;
  byId("name").textContent = data.name;
  byId("description").textContent = data.description;
  byId("overview").src = data.overview;
  byId("targets").hidden = !data.maps.length;
  byId("maps").append(...data.maps.map((src) => Object.assign(new Image(), { src, alt: "A map of one target" })));
  const events = data.events.names.map((name, index) => [name, data.events.bins.reduce((sum, bin) => sum + bin[index], 0)]);
  const tallies = data.tallies.map(([name, count]) => [name.replaceAll("_", " "), count]);
  for (const [name, count] of [["agents", data.agents], ["simulated seconds", data.end - data.start], ...events, ...tallies]) {
    byId("headlines").append(element("div", "", element("b", "", whole(count)), name));
  }
}

[showHeadlines, showAnimation, showTraces, showDensity, showEvents, showTables].forEach((show) => show());
document.body.dataset.ready = "true";
