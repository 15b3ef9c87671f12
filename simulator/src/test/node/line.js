// A line's PLC on node-opcua, for the interop tests: node line.js PORT CONTROL_PORT FOLDER
// A test plays its program over HTTP: /add?Tag=1 and /set?Tag=0 change tags, and /cut?ms=2000 cuts the network.
// The tags whose names end in Total are retentive, in FOLDER/totals.json. So is the order.
"use strict";
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const path = require("node:path");
const { DataType, OPCUAServer } = require("node-opcua");

const [port, controlPort, folder] = process.argv.slice(2);
const memory = path.join(folder, "totals.json");
const NAMES = ["Seq", "Ack", "Epoch", "Good", "Scrap", "State", "Order", "AssemblyTotal", "TesterTotal", "ScannerTotal", "GoodTotal", "ScrapTotal"];

async function main() {
  const server = new OPCUAServer({ port: 0, host: "127.0.0.1", hostname: "plc.invalid" });
  await server.initialize();
  const space = server.engine.addressSpace;
  const plant = space.registerNamespace("urn:plant");
  const line = plant.addObject({ organizedBy: space.rootFolder.objects, nodeId: "s=Line", browseName: "Line" });
  const tags = Object.fromEntries(NAMES.map((name) => [name, plant.addVariable({ componentOf: line, nodeId: `s=${name}`, browseName: name, dataType: "Int32", minimumSamplingInterval: 0 })]));
  const get = (name) => tags[name].readValue().value.value;
  const set = (name, value) => tags[name].setValueFromSource({ dataType: DataType.Int32, value });
  const kept = fs.existsSync(memory) ? JSON.parse(fs.readFileSync(memory)) : {};
  NAMES.forEach((name) => set(name, kept[name] ?? 0));
  set("Epoch", get("Epoch") + 1);
  const retain = () => fs.writeFileSync(memory, JSON.stringify(Object.fromEntries(NAMES.filter((name) => /Total|Order|Epoch/.test(name)).map((name) => [name, get(name)]))));
  retain();
  await server.start();

  let cutUntil = 0;
  const sockets = new Set();
  net.createServer((client) => {
    if (Date.now() < cutUntil) return client.destroy();
    const inner = net.connect(server.endpoints[0].port, "127.0.0.1");
    for (const [one, other] of [[client, inner], [inner, client]]) {
      sockets.add(one);
      one.setNoDelay().pipe(other);
      one.on("error", () => {}).on("close", () => (sockets.delete(one), other.destroy()));
    }
  }).listen(Number(port), "127.0.0.1");

  let waiting = 0;
  setInterval(() => {
    if (waiting > 0 && get("Seq") === get("Ack")) {
      waiting--;
      set("Seq", get("Seq") + 1);
    }
  }, 10);

  http.createServer((request, answer) => {
    const url = new URL(request.url, "http://127.0.0.1");
    for (const [name, value] of url.searchParams) {
      if (url.pathname === "/cut") {
        cutUntil = Date.now() + Number(value);
        sockets.forEach((socket) => socket.destroy());
      } else if (name === "Seq") {
        waiting += Number(value);
      } else {
        set(name, Number(value) + (url.pathname === "/add" ? get(name) : 0));
      }
    }
    retain();
    answer.setHeader("content-type", "application/json").end("{}");
  }).listen(Number(controlPort), "127.0.0.1", () => console.log("listening"));
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
