// Stations on node-opcua, for the interop tests: node stations.js PORT FOLDER KIND
// They start once FOLDER has the file "go", and note what they make in FOLDER/made.jsonl.
// "cell" has a Boolean handshake with a result structure and a DTL time. At each of its first parts it prints
// "stop N" in another phase, and stands still until FOLDER has the file "go-N".
// "machine" has a state tag, and a counter that is reset at each full minute.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const { DataType, OPCUAServer, StatusCodes, Variant, nodesets } = require("node-opcua");

const [port, folder, kind] = process.argv.slice(2);
const has = (name) => fs.existsSync(path.join(folder, name));
const note = (what) => fs.appendFileSync(path.join(folder, "made.jsonl"), JSON.stringify(what) + "\n");

const PARTS = 40;
const STOPS = ["raised", "read", "ack refused", "ack taken", "lowered", "release refused", "release taken"];
const STRUCTURES = {
  DTL: { YEAR: "i=5", MONTH: "i=3", DAY: "i=3", WEEKDAY: "i=3", HOUR: "i=3", MINUTE: "i=3", SECOND: "i=3", NANOSECOND: "i=7" },
  Screw: { Torque: "i=10", Done: "ns=1;s=DTL" },
  Result: { Serial: "i=12", Status: "ns=1;s=Status", Total: "i=9", Screws: "ns=1;s=Screw[]" },
};

function nodeset() {
  const types = Object.entries(STRUCTURES).map(([name, members]) => `
    <UADataType NodeId="ns=1;s=${name}" BrowseName="1:${name}"><DisplayName>${name}</DisplayName>
      <References>
        <Reference ReferenceType="i=45" IsForward="false">i=22</Reference>
        <Reference ReferenceType="i=38">ns=1;s=${name}.Binary</Reference>
      </References>
      <Definition Name="1:${name}">${Object.entries(members).map(([member, type]) =>
        `<Field Name="${member}" DataType="${type.replace("[]", "")}" ValueRank="${type.endsWith("[]") ? 1 : -1}"/>`).join("")}</Definition>
    </UADataType>
    <UAObject NodeId="ns=1;s=${name}.Binary" BrowseName="Default Binary"><DisplayName>Default Binary</DisplayName>
      <References><Reference ReferenceType="i=40">i=76</Reference></References>
    </UAObject>`);
  const file = path.join(folder, "types.xml");
  fs.writeFileSync(file, `<UANodeSet xmlns="http://opcfoundation.org/UA/2011/03/UANodeSet.xsd">
    <NamespaceUris><Uri>urn:types</Uri></NamespaceUris><Models><Model ModelUri="urn:types"/></Models>
    <UADataType NodeId="ns=1;s=Status" BrowseName="1:Status"><DisplayName>Status</DisplayName>
      <References><Reference ReferenceType="i=45" IsForward="false">i=29</Reference></References>
      <Definition Name="1:Status"><Field Name="None" Value="0"/><Field Name="Good" Value="1"/><Field Name="Bad" Value="2"/></Definition>
    </UADataType>${types.join("")}</UANodeSet>`);
  return file;
}

function cell(space, add) {
  const type = (name) => space.findDataType(name, space.getNamespaceIndex("urn:types"));
  const dtl = (time) => ({
    YEAR: time.getUTCFullYear(), MONTH: time.getUTCMonth() + 1, DAY: time.getUTCDate(), WEEKDAY: time.getUTCDay() + 1,
    HOUR: time.getUTCHours(), MINUTE: time.getUTCMinutes(), SECOND: time.getUTCSeconds(), NANOSECOND: time.getUTCMilliseconds() * 1e6,
  });
  const structure = (name, value) => new Variant({ dataType: DataType.ExtensionObject, value: space.constructExtensionObject(type(name), value) });
  const bit = (value) => new Variant({ dataType: DataType.Boolean, value });
  let made = 0, stops = 0, request = false, ack = false;
  let time = structure("DTL", dtl(new Date(0))), result = structure("Result", {});

  // The whole server stands still, so that the agent is killed exactly here.
  function stopsAt(phase) {
    if (STOPS[stops] !== phase || made !== 2 * (stops + 1)) return false;
    fs.writeSync(1, `stop ${++stops}\n`);
    while (!has(`go-${stops}`)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    return true;
  }

  add("Request", "Boolean", { get: () => bit(request) });
  add("Time", type("DTL"), { get: () => time });
  add("Result", type("Result"), { get: () => (request && stopsAt("read"), result) });
  add("Ack", "Boolean", {
    get: () => bit(ack),
    set: ({ value }) => {
      if (stopsAt(value ? "ack refused" : "release refused")) return StatusCodes.BadInternalError;
      ack = value;
      stopsAt(value ? "ack taken" : "release taken");
      return StatusCodes.Good;
    },
  });
  return () => {
    if (request && ack) {
      request = false;
      stopsAt("lowered");
    } else if (!request && !ack && made < PARTS) {
      const now = new Date();
      note({ serial: `S${++made}`, time: now.toISOString() });
      time = structure("DTL", dtl(now));
      result = structure("Result", { serial: `S${made}`, status: 1, total: [0xffffffff, 0xffffffff], screws: [{ torque: 12.7, done: dtl(new Date("2026-09-28T06:00:01.250Z")) }] });
      request = true;
      stopsAt("raised");
    }
  };
}

function machine(space, add) {
  const tags = { Count: add("Count", "Int32"), State: add("State", "Int32"), Order: add("Order", "Int32") };
  const set = (name, value) => tags[name].setValueFromSource({ dataType: DataType.Int32, value });
  Object.keys(tags).forEach((name) => set(name, 0));
  set("Order", 4711);
  let count = 0, state = 0, changes = 0, minute = Math.floor(Date.now() / 60000), nextAt = 0;
  return () => {
    const now = Date.now();
    if (Math.floor(now / 60000) !== minute) {
      minute = Math.floor(now / 60000);
      set("Count", (count = 0));
    }
    // It rests for several polls on both sides of each change of shift, and in every other shift long after it.
    if (now >= nextAt && now % 60000 < 52000 && now % 60000 > (minute % 2 === 0 ? 4000 : 12000)) {
      nextAt = now + 300;
      set("Count", ++count);
      note({ minute });
      if (changes++ < 20) set("State", (state = (state % 3) + 1));
    }
  };
}

async function main() {
  const server = new OPCUAServer({ port: Number(port), host: "127.0.0.1", hostname: "plc.invalid", nodeset_filename: [nodesets.standard, nodeset()] });
  await server.initialize();
  const space = server.engine.addressSpace;
  const plant = space.registerNamespace("urn:plant");
  const line = plant.addObject({ organizedBy: space.rootFolder.objects, nodeId: "s=Line", browseName: "Line" });
  const add = (name, dataType, value) => plant.addVariable({ componentOf: line, nodeId: `s=${name}`, browseName: name, dataType, value, minimumSamplingInterval: value ? 10 : 0 });
  const cycle = { cell, machine }[kind](space, add);
  setInterval(() => has("go") && cycle(), 10);
  await server.start();
  console.log("listening");
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
