// Draws one frame of Greed, in metres. The game's y points up, and the canvas's down.

const GREED_KINDS = { 1: "soldier", 2: "knight", 3: "caster", 4: "griffin", 5: "captain" };
const GREED_FAN = 12; // Metres across which fighters are spread.

function draw(context, scene, frame, colors) {
  const place = (x, y) => [scene.margin + x, scene.margin + scene.height - y];
  const bases = scene.bases.map(([x, y]) => place(x, y));

  function circle(x, y, radius) {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  function polygon(x, y, radius, corners, turn) {
    context.beginPath();
    for (let corner = 0; corner < corners; corner++) {
      const angle = turn + (2 * Math.PI * corner) / corners;
      context.lineTo(x + radius * Math.cos(angle), y + radius * Math.sin(angle));
    }
    context.closePath();
  }

  function healthBar(x, y, width, percent) {
    context.fillStyle = "#3a4150";
    context.fillRect(x - width / 2, y, width, 0.4);
    context.fillStyle = percent > 35 ? "#7ddc8b" : "#ff6b6b";
    context.fillRect(x - width / 2, y, (width * percent) / 100, 0.4);
  }

  function drawField() {
    context.fillStyle = "#182019";
    context.fillRect(scene.margin, scene.margin, scene.width, scene.height);
    context.strokeStyle = "#222c23";
    context.lineWidth = GREED_FAN + 2;
    context.lineCap = "round";
    context.beginPath();
    bases.forEach((base) => context.lineTo(...base));
    context.stroke();
    context.fillStyle = "#aab2c0";
    context.font = "2.4px sans-serif";
    context.fillText(`${Math.floor(frame.turn * scene.turn_seconds)} s`, scene.margin, 2.9);
  }

  function drawCoin([x, y, value]) {
    context.fillStyle = "#ffe66d";
    polygon(...place(x, y), 0.55 * Math.sqrt(Math.min(value, 10)), 4, 0);
    context.fill();
  }

  function drawBase(side, seat) {
    const [x, y] = bases[seat];
    context.globalAlpha = side.base > 0 ? 1 : 0.25;
    context.fillStyle = colors[seat];
    context.fillRect(x - 2, y - 2, 4, 4);
    context.globalAlpha = 1;
    healthBar(x, y - 3, 6, side.base);
  }

  function drawCollector([x, y], seat) {
    context.fillStyle = context.strokeStyle = colors[seat];
    context.globalAlpha = 0.1;
    circle(...place(x, y), scene.pickup_radius);
    context.fill();
    context.globalAlpha = 1;
    context.lineWidth = 0.35;
    circle(...place(x, y), 0.9);
    context.stroke();
  }

  function drawFighter([kind, advance, health, born, isHealed], seat) {
    const [from, to] = [bases[seat], bases[1 - seat]];
    const [across, down] = [(to[0] - from[0]) / scene.road, (to[1] - from[1]) / scene.road];
    // Steps of the golden ratio keep fighters bought one after another well apart.
    const aside = (((born * 0.618034) % 1) - 0.5) * GREED_FAN;
    const x = from[0] + across * advance - down * aside;
    const y = from[1] + down * advance + across * aside;
    if (isHealed) {
      context.fillStyle = "#7ddc8b55";
      circle(x, y, 1.6);
      context.fill();
    }
    context.fillStyle = colors[seat];
    const name = GREED_KINDS[kind];
    if (name === "soldier") circle(x, y, 0.65);
    else if (name === "knight") polygon(x, y, 1.15, 4, Math.PI / 4);
    else if (name === "griffin") polygon(x, y, 1.25, 3, Math.atan2(down, across));
    else if (name === "captain") polygon(x, y, 1.4, 6, 0);
    else {
      context.beginPath();
      context.rect(x - 1, y - 0.3, 2, 0.6);
      context.rect(x - 0.3, y - 1, 0.6, 2);
    }
    context.fill();
    if (health < 100) healthBar(x, y - 1.7, 2, health);
  }

  context.save();
  drawField();
  frame.sides.forEach(drawBase);
  frame.coins.forEach(drawCoin);
  frame.sides.forEach((side, seat) => side.collectors.forEach((each) => drawCollector(each, seat)));
  frame.sides.forEach((side, seat) => side.army.forEach((each) => drawFighter(each, seat)));
  context.restore();
}
