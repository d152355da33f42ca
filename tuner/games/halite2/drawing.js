// One frame of Halite II. film.py says what the flat lists hold; their lengths are in tenths.

function draw(context, scene, frame, colors) {
  const TURN = 2 * Math.PI;
  const SHIP_PRICE = 72;
  const HEALTH_LEVELS = 4;
  const NEUTRAL = "#8b95a5";

  function each(list, width, visit) {
    for (let start = 0; start < list.length; start += width) {
      visit(...list.slice(start, start + width));
    }
  }

  function paint(color, alpha, lineWidth = 0.25) {
    context.fillStyle = context.strokeStyle = color;
    context.globalAlpha = alpha;
    context.lineWidth = lineWidth;
  }

  function circle(x, y, radius, share = 1) {
    context.beginPath();
    context.arc(x, y, radius, -TURN / 4, TURN * (share - 1 / 4));
  }

  function line(x, y, toX, toY) {
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(toX, toY);
    context.stroke();
  }

  function drawPlanet(id, owner, attached, production) {
    const [x, y, radius, spots] = scene.planets[id];
    const color = owner < 0 ? NEUTRAL : colors[owner];
    circle(x, y, radius);
    paint(color, owner < 0 ? 0.16 : 0.26);
    context.fill();
    paint(color, 0.6);
    context.stroke();
    if (owner >= 0) {
      paint(color, 0.9, 0.6);
      circle(x, y, Math.max(radius - 0.7, 0), Math.min(production / SHIP_PRICE, 1));
      context.stroke();
    }
    paint(color, 0.9, 0.2);
    for (let spot = 0; spot < spots; spot++) {
      circle(x + 1.8 * (spot - (spots - 1) / 2), y, 0.6);
      if (spot < attached) context.fill();
      context.stroke();
    }
  }

  function drawShip(x, y, backX, backY, look) {
    const level = (look >> 1) % HEALTH_LEVELS;
    const color = colors[Math.floor((look >> 1) / HEALTH_LEVELS)];
    x /= 10;
    y /= 10;
    paint(color, 0.3, 0.5);
    line(x, y, x + backX, y + backY);
    paint(color, 0.4 + (0.6 * level) / (HEALTH_LEVELS - 1));
    if (look & 1) {
      context.fillRect(x - 0.8, y - 0.8, 1.6, 1.6);
    } else {
      circle(x, y, 0.9);
      context.fill();
    }
  }

  context.save();
  each(frame.planets, 4, drawPlanet);
  each(frame.ships, 5, drawShip);
  each(frame.shots, 5, (x, y, toX, toY, owner) => {
    paint(colors[owner], 1, 0.4);
    line(x / 10, y / 10, toX / 10, toY / 10);
    paint("#fff", 0.8, 0.12);
    line(x / 10, y / 10, toX / 10, toY / 10);
  });
  paint("#fff", 0.8, 0.3);
  each(frame.wrecks, 2, (x, y) => {
    circle(x / 10, y / 10, 1.7);
    context.stroke();
  });
  context.restore();
}
