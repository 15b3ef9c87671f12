// An OPC UA server on node-opcua, for the interop tests: node server.js PORT ENTRIES_FILE PADDING
// Record appends a line to the file, and Lookup answers from it. A serial can name a fault.
// A station hands over 40 parts across its sequence's wrap, and a tag block appends to the file too.
// PADDING namespaces come before the plant's, as after a program download.
"use strict";
const fs = require("node:fs");
const { DataType, MessageSecurityMode, OPCUAServer, SecurityPolicy, StatusCodes, VariantArrayType } = require("node-opcua");

const [port, file, padding] = process.argv.slice(2);
const entries = fs.existsSync(file) ? fs.readFileSync(file, "utf8").trim().split("\n").map((line) => JSON.parse(line)) : [];
const never = new Promise(() => {});

async function record([actionId, serial, quantity, total, ratio]) {
  if (serial === "lose-request") await never;
  if (serial === "act-late") await new Promise((resolve) => setTimeout(resolve, 4000));
  const exactTotal = ((BigInt(total[0]) << 32n) + BigInt(total[1])).toString();
  const entry = { id: entries.length + 1, actionId, values: [serial, quantity, exactTotal, ratio] };
  entries.push(entry);
  fs.appendFileSync(file, JSON.stringify(entry) + "\n");
  if (serial === "lose-reply") await never;
  return { statusCode: serial === "act-then-fail" ? StatusCodes.BadInternalError : StatusCodes.Good, outputArguments: [] };
}

async function lookup([actionId]) {
  const value = entries.filter((entry) => entry.actionId === actionId).map((entry) => entry.id);
  return { statusCode: StatusCodes.Good, outputArguments: [{ dataType: DataType.UInt32, arrayType: VariantArrayType.Array, value }] };
}

function runProgram(space, plant, line) {
  const tags = {};
  const get = (name) => tags[name].readValue().value.value;
  const set = (name, value) => tags[name].setValueFromSource({ dataType: types[name], value });
  const types = {
    "Out.Seq": "Int16", "Out.Ack": "Int16", "Out.Epoch": "UInt32", "Out.Serial": "String", "Out.Quantity": "Int32",
    "In.Seq": "UInt16", "In.Ack": "UInt16", "In.ActionId": "String", "In.Serial": "String", "In.Quantity": "Int32", Log: "String",
  };
  for (const [name, dataType] of Object.entries(types)) {
    tags[name] = plant.addVariable({ componentOf: line, nodeId: `s=${name}`, browseName: name, dataType });
    set(name, dataType === "String" ? "" : 0);
  }
  space.installHistoricalDataNode(tags.Log);
  set("Out.Seq", 32750);
  set("Out.Ack", 32750);
  set("Out.Quantity", 1);

  let made = 0;
  setInterval(() => {
    if (made < 40 && get("Out.Seq") === get("Out.Ack")) {
      set("Out.Serial", `Größe ${made++}`);
      set("Out.Seq", get("Out.Seq") === 32767 ? -32768 : get("Out.Seq") + 1);
    }
    if (get("In.Seq") !== get("In.Ack")) {
      fs.appendFileSync(file, JSON.stringify({ actionId: get("In.ActionId"), values: [get("In.Serial")] }) + "\n");
      set("Log", get("In.ActionId"));
      set("In.Ack", get("In.Seq"));
    }
  }, 10);
}

async function main() {
  const server = new OPCUAServer({
    port: Number(port),
    host: "127.0.0.1",
    hostname: "plc.invalid",
    securityModes: [MessageSecurityMode.None, MessageSecurityMode.SignAndEncrypt],
    securityPolicies: [SecurityPolicy.None, SecurityPolicy.Basic256Sha256, SecurityPolicy.Aes256_Sha256_RsaPss],
    serverCapabilities: { maxSessions: 50, operationLimits: { maxNodesPerMethodCall: 10 } },
  });
  await server.initialize();
  const space = server.engine.addressSpace;
  for (let i = 0; i < Number(padding); i++) space.registerNamespace(`urn:padding:${i}`);
  const plant = space.registerNamespace("urn:plant");
  const line = plant.addObject({ organizedBy: space.rootFolder.objects, nodeId: "s=Line", browseName: "Line" });

  function method(name, inputs, outputArguments, body) {
    const inputArguments = Object.entries(inputs).map(([name, dataType]) => ({ name, dataType }));
    plant
      .addMethod(line, { nodeId: `s=${name}`, browseName: name, inputArguments, outputArguments })
      .bindMethod(async (values, _context) => body(values.map((variant) => variant.value)));
  }
  const ActionId = DataType.String;
  method("Record", { ActionId, Serial: DataType.String, Quantity: DataType.UInt16, Total: DataType.UInt64, Ratio: DataType.Double }, [], record);
  method("Lookup", { ActionId }, [{ name: "EntryIds", dataType: DataType.UInt32, valueRank: 1 }], lookup);

  runProgram(space, plant, line);
  server.on("session_activated", (session) => console.log(`session ${MessageSecurityMode[session.channel.securityMode]}`));

  await server.start();
  console.log(`listening, with the plant in namespace ${plant.index}`);
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
