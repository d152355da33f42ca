// Plays a recording. The game's own script, before this one, defines draw().
(() => {
  "use strict";

  const byId = (id) => document.getElementById(id);
  const recording = JSON.parse(byId("recording").textContent);
  const { colors, frames } = recording;
  const last = frames.length - 1;
  const [arena, scrub, speed, play] = ["arena", "scrub", "speed", "play"].map(byId);

  // In CSS pixels.
  const PAD = { left: 42, right: 10, top: 10, bottom: 18 };
  const AROUND_ARENA = 200;
  const LEAST_ARENA = 260;

  const LONGEST_TICK = 0.25; // Seconds. A hidden tab must not skip the game.
  const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  const isKnown = (number) => number !== null && number !== undefined;

  let position = 0; // In turns, with the fraction that has passed towards the next.
  let animation = null;
  const turn = () => Math.floor(position);

  function resize(canvas, width, height) {
    const ratio = window.devicePixelRatio || 1;
    canvas.width = Math.max(1, Math.round(width * ratio));
    canvas.height = Math.max(1, Math.round(height * ratio));
    return ratio;
  }

  function ticks(low, high, most) {
    const rough = (high - low) / most;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
    const found = [];
    for (let n = Math.ceil(low / step); n * step <= high; n++) found.push(n * step + 0);
    return found;
  }

  // The stretches of turns in which all of these series have a number.
  function stretches(...series) {
    const found = [];
    for (let at = 0; at <= last; at++) {
      if (!series.every((each) => isKnown(each[at]))) continue;
      if (found.at(-1)?.at(-1) === at - 1) found.at(-1).push(at);
      else found.push([at]);
    }
    return found;
  }

  class Chart {
    constructor(figure, { lines, bands }) {
      Object.assign(this, { figure, lines, bands });
      this.canvas = figure.querySelector("canvas");
      this.backdrop = document.createElement("canvas");
      const numbers = [...lines, ...bands.flatMap((b) => [b.low, b.high])].flat().filter(isKnown);
      this.low = numbers.reduce((a, b) => Math.min(a, b), 0);
      this.high = numbers.reduce((a, b) => Math.max(a, b), this.low);
      if (this.high === this.low) this.high += 1;
      this.canvas.addEventListener("pointerdown", (event) => {
        this.canvas.setPointerCapture(event.pointerId);
        this.follow(event);
      });
      this.canvas.addEventListener("pointermove", (event) => event.buttons && this.follow(event));
    }

    follow(event) {
      jump(Math.round(((event.offsetX - PAD.left) / (this.x(last) - PAD.left || 1)) * last));
    }

    x(at) {
      return PAD.left + ((this.width - PAD.left - PAD.right) * at) / Math.max(last, 1);
    }

    y(number) {
      const share = (this.high - number) / (this.high - this.low);
      return PAD.top + (this.height - PAD.top - PAD.bottom) * share;
    }

    layOut() {
      [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
      resize(this.canvas, this.width, this.height);
      this.ratio = resize(this.backdrop, this.width, this.height);
      const context = this.backdrop.getContext("2d");
      context.scale(this.ratio, this.ratio);
      this.drawAxes(context);
      this.bands.forEach((band) => this.drawBand(context, band));
      this.lines.forEach((line, seat) => this.drawLine(context, line, seat));
    }

    drawAxes(context) {
      context.font = "11px system-ui, sans-serif";
      context.textAlign = "right";
      context.textBaseline = "middle";
      for (const number of ticks(this.low, this.high, 4)) {
        context.fillStyle = "#2b3340";
        context.fillRect(PAD.left, Math.round(this.y(number)), this.x(last) - PAD.left, 1);
        context.fillStyle = "#9aa4b4";
        context.fillText(compact.format(number), PAD.left - 6, this.y(number));
      }
      context.fillText("turn", PAD.left - 12, this.height - 6);
      context.textAlign = "center";
      for (const at of ticks(0, Math.max(last, 1), 6).filter(Number.isInteger)) {
        context.fillText(at, this.x(at), this.height - 6);
      }
    }

    drawBand(context, { seat, low, high }) {
      context.fillStyle = context.strokeStyle = colors[seat];
      context.globalAlpha = 0.25;
      for (const turns of stretches(low, high)) {
        context.beginPath();
        turns.forEach((at) => context.lineTo(this.x(at), this.y(high[at])));
        turns.reverse().forEach((at) => context.lineTo(this.x(at), this.y(low[at])));
        if (turns.length > 1) context.fill();
        else context.stroke();
      }
      context.globalAlpha = 1;
    }

    drawLine(context, line, seat) {
      context.strokeStyle = colors[seat];
      context.lineWidth = 1.5;
      context.lineJoin = "round";
      for (const turns of stretches(line)) {
        context.beginPath();
        turns.forEach((at) => context.lineTo(this.x(at), this.y(line[at])));
        context.stroke();
      }
    }

    show(at) {
      const context = this.canvas.getContext("2d");
      context.resetTransform();
      context.clearRect(0, 0, this.canvas.width, this.canvas.height);
      context.drawImage(this.backdrop, 0, 0);
      context.scale(this.ratio, this.ratio);
      context.fillStyle = "#e6e9ee";
      context.fillRect(this.x(at) - 0.5, PAD.top - 4, 1, this.y(this.low) - PAD.top + 6);
      this.figure.querySelectorAll(".reading").forEach((reading, seat) => {
        const number = this.lines[seat][at];
        reading.textContent = isKnown(number) ? exact.format(number) : "\u2013";
        if (!isKnown(number)) return;
        context.fillStyle = colors[seat];
        context.beginPath();
        context.arc(this.x(at), this.y(number), 3, 0, 2 * Math.PI);
        context.fill();
      });
      this.figure.querySelectorAll(".bounds").forEach((bounds, place) => {
        const ends = [this.bands[place].low[at], this.bands[place].high[at]];
        bounds.textContent = ends.every(isKnown) ? ends.map(exact.format).join(" to ") : "";
      });
    }
  }

  const charts = [...document.querySelectorAll(".chart")].map(
    (figure, place) => new Chart(figure, recording.charts[place]),
  );

  function showArena(at) {
    const context = arena.getContext("2d");
    // Setting the width clears the canvas, and all state that the last frame left on it.
    arena.width = arena.width;
    context.scale(arena.width / recording.size[0], arena.height / recording.size[1]);
    try {
      draw(context, recording.scene, frames[at], colors);
    } catch (error) {
      byId("trouble").hidden = false;
      byId("trouble").textContent = `The game's drawing failed on turn ${at}: ${error}`;
      console.error(error);
    }
  }

  function show() {
    const at = turn();
    scrub.value = byId("turn").textContent = at;
    document.querySelectorAll(".caption").forEach((caption, seat) => {
      caption.textContent = recording.captions[seat]?.[at] ?? "";
    });
    charts.forEach((chart) => chart.show(at));
    showArena(at);
  }

  function layOut() {
    const [across, down] = recording.size;
    const tallest = Math.max(LEAST_ARENA, window.innerHeight - AROUND_ARENA);
    const scale = Math.min(byId("pit").clientWidth / across, tallest / down);
    arena.style.width = `${across * scale}px`;
    arena.style.height = `${down * scale}px`;
    resize(arena, across * scale, down * scale);
    charts.forEach((chart) => chart.layOut());
    show();
  }

  function pause() {
    cancelAnimationFrame(animation);
    animation = null;
    play.textContent = "Play";
  }

  function start() {
    if (turn() === last) jump(0);
    play.textContent = "Pause";
    let before = null;
    animation = requestAnimationFrame(function tick(now) {
      const seconds = Math.min((now - (before ?? now)) / 1000, LONGEST_TICK);
      const shown = turn();
      before = now;
      position = Math.min(last, position + seconds * recording.framesPerSecond * speed.value);
      if (turn() !== shown) show();
      if (turn() === last) pause();
      else animation = requestAnimationFrame(tick);
    });
  }

  function jump(at) {
    pause();
    position = Math.max(0, Math.min(last, at));
    show();
  }

  function changeSpeed(steps) {
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + steps));
  }

  const toggle = () => (animation === null ? start() : pause());
  const KEYS = {
    " ": toggle,
    ArrowLeft: (event) => jump(turn() - (event.shiftKey ? 10 : 1)),
    ArrowRight: (event) => jump(turn() + (event.shiftKey ? 10 : 1)),
    Home: () => jump(0),
    End: () => jump(last),
    "-": () => changeSpeed(-1),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
  };

  play.addEventListener("click", toggle);
  arena.addEventListener("click", toggle);
  byId("back").addEventListener("click", () => jump(turn() - 1));
  byId("forward").addEventListener("click", () => jump(turn() + 1));
  scrub.addEventListener("input", () => jump(Number(scrub.value)));
  window.addEventListener("resize", layOut);
  document.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[event.key](event);
  });
  // Firefox presses a focused button when the space bar comes up.
  document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  layOut();
})();
