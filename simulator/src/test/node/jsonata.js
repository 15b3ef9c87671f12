// Reads lines of [expression, record] from a file, and prints what the reference JSONata gives for each.
const fs = require("fs");
const jsonata = require("jsonata");

async function main() {
  const results = [];
  for (const line of fs.readFileSync(process.argv[2], "utf8").trim().split("\n")) {
    const [expression, record] = JSON.parse(line);
    try {
      results.push(JSON.stringify({ value: await jsonata(expression).evaluate(record) }));
    } catch (error) {
      results.push(JSON.stringify({ error: String(error.message) }));
    }
  }
  fs.writeFileSync(process.argv[3], results.join("\n"));
}

main();
