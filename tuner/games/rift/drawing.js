// One turn of Platinum Rift. The scene and the frames come from replay.py.

function draw(context, scene, frame, colors) {
  const { radius, centres, platinum } = scene;
  const NEUTRAL = "#39404d";
  const INK = "#10131a";

  function hexagon([x, y], size) {
    context.beginPath();
    for (let corner = 0; corner < 6; corner++) {
      const angle = (corner * Math.PI) / 3;
      context.lineTo(x + size * Math.cos(angle), y + size * Math.sin(angle));
    }
    context.closePath();
  }

  function disc(x, y, size, color) {
    context.beginPath();
    context.arc(x, y, size, 0, 2 * Math.PI);
    context.fillStyle = color;
    context.fill();
  }

  function stroke(color, width) {
    context.strokeStyle = color;
    context.lineWidth = width * radius;
    context.stroke();
  }

  function land(zone) {
    const owner = frame.owners[zone];
    const [x, y] = centres[zone];
    hexagon(centres[zone], 0.95 * radius);
    context.fillStyle = owner === "." ? NEUTRAL : colors[Number(owner)];
    context.globalAlpha = owner === "." ? 1 : 0.45;
    context.fill();
    context.globalAlpha = 1;
    for (let dot = 0; dot < platinum[zone]; dot++) {
      const across = (dot - (platinum[zone] - 1) / 2) * 0.19 * radius;
      disc(x + across, y + 0.58 * radius, 0.075 * radius, "#fff");
    }
  }

  function arrow([seat, source, target]) {
    const [[x, y], [toX, toY]] = [centres[source], centres[target]];
    context.save();
    context.translate((x + toX) / 2, (y + toY) / 2);
    context.rotate(Math.atan2(toY - y, toX - x));
    context.beginPath();
    context.moveTo(-0.3 * radius, -0.17 * radius);
    context.lineTo(0.25 * radius, 0);
    context.lineTo(-0.3 * radius, 0.17 * radius);
    context.closePath();
    stroke(INK, 0.08);
    context.fillStyle = colors[seat];
    context.fill();
    context.restore();
  }

  function fight(zone) {
    const [x, y] = [centres[zone][0], centres[zone][1] - 0.62 * radius];
    const arm = 0.13 * radius;
    context.beginPath();
    for (const slope of [1, -1]) {
      context.moveTo(x - arm, y - slope * arm);
      context.lineTo(x + arm, y + slope * arm);
    }
    stroke("#ffe066", 0.09);
  }

  function stacks([zone, ...counts]) {
    const present = counts.map((count, seat) => [count, seat]).filter(([count]) => count > 0);
    const size = radius * Math.min(0.4, 0.8 / present.length);
    present.forEach(([count, seat], place) => {
      const x = centres[zone][0] + (2 * place + 1 - present.length) * size;
      const y = centres[zone][1];
      disc(x, y, size, colors[seat]);
      stroke(INK, 0.05);
      context.fillStyle = INK;
      context.font = `bold ${1.4 * size}px sans-serif`;
      context.fillText(count, x, y + 0.1 * size, 1.7 * size);
    });
  }

  context.textAlign = "center";
  context.textBaseline = "middle";
  centres.forEach((_, zone) => land(zone));
  for (const zone of frame.purchases) {
    hexagon(centres[zone], 0.92 * radius);
    stroke("#fff", 0.06);
  }
  frame.moves.forEach(arrow);
  frame.fights.forEach(fight);
  frame.pods.forEach(stacks);
}
