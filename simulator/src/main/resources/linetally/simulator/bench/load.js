"use strict";
// Posts single events with Node.js's own HTTP client. Each line of input is a first number and a
// count, and is answered with a line once all of those have been taken.

const http = require("node:http");
const readline = require("node:readline");

const [port, connections, event, placeholder] = process.argv.slice(2);
const agent = new http.Agent({ keepAlive: true });
const headers = { Authorization: `Bearer ${process.env.TOKEN}`, "Content-Type": "application/json" };

const post = (number) =>
  new Promise((resolve, reject) => {
    const options = { host: "127.0.0.1", port, path: "/v1/events", method: "POST", agent, headers };
    const request = http.request(options, (answer) =>
      answer.resume().on("end", () => (answer.statusCode < 300 ? resolve() : reject(new Error(`Status ${answer.statusCode}`)))));
    request.on("error", reject).end(event.replaceAll(placeholder, number));
  });

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  let [next, left] = line.split(" ").map(Number);
  await Promise.all(Array.from({ length: Number(connections) }, async () => {
    while (left-- > 0) {
      await post(next++);
    }
  }));
  console.log("done");
});
