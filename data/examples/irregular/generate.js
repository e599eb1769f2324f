// Writes a workload file and its data for each kernel in this folder:  node generate.js FOLDER
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { seededRandom } from "../../../dist/support/random.js";

const random = seededRandom(1);
const near = (centre, reach, count) => (centre + Math.round((2 * random() - 1) * reach) + count) % count;

/** A node's number on a periodic grid, a random step away from `node`. */
function nearOnGrid(node, sides, reach) {
  let [neighbour, stride] = [0, 1];
  for (const side of sides) {
    neighbour += stride * near(Math.floor(node / stride) % side, reach, side);
    stride *= side;
  }
  return neighbour;
}

const workloads = {
  // Communities of 2048 vertices, of differing density; one edge in ten leaves its community.
  "graph-search": {
    nodes: 65536,
    degree: (node) => (8 + 8 * ((node >> 11) % 4)) * (0.5 + random()),
    neighbour: (node) => (random() < 0.1 ? near(node, 32768, 65536) : (node & ~2047) + Math.floor(2048 * random())),
    fields: { chip: "fermi", args: { level: 2 } },
    buffers: { levels: "random:0:12" },
  },
  // A liquid with density waves, its atoms numbered cell by cell.
  "neighbour-force": {
    nodes: 65536,
    degree: (node) => (36 + 16 * Math.sin(node / 3000)) * (0.8 + 0.4 * random()),
    neighbour: (node) => nearOnGrid(node, [32, 32, 64], 2),
    fields: { chip: "fermi" },
  },
  // A mesh of tetrahedra, whose nodes have 14 edges on average.
  "mesh-sweep": {
    nodes: 65536,
    degree: () => 8 + 12 * random(),
    neighbour: (node) => nearOnGrid(node, [32, 32, 64], 1),
    fields: { chip: "fermi" },
  },
  // Row lengths follow a power law, the longest first, as in a graph numbered by degree.
  "sparse-rows": {
    nodes: 65536,
    degree: (row) => 2 + (4000 / (row + 256) ** 0.6) * (0.5 + random()),
    neighbour: (row) => near(row, 4096, 65536),
    fields: { local: 64 },
  },
};

const folder = process.argv[2];
if (!folder) throw new Error("Name the folder to write to: node generate.js FOLDER");
mkdirSync(folder, { recursive: true });
for (const [name, { nodes, degree, neighbour, fields, buffers }] of Object.entries(workloads)) {
  const rows = Array.from({ length: nodes }, (_, node) =>
    Int32Array.from({ length: Math.round(degree(node)) }, () => neighbour(node)).sort(),
  );
  const offsets = new Int32Array(nodes + 1);
  rows.forEach((row, node) => (offsets[node + 1] = offsets[node] + row.length));
  const neighbours = new Int32Array(offsets[nodes]);
  rows.forEach((row, node) => neighbours.set(row, offsets[node]));

  writeFileSync(join(folder, `${name}.offsets.bin`), offsets);
  writeFileSync(join(folder, `${name}.neighbours.bin`), neighbours);
  copyFileSync(new URL(`${name}.cl`, import.meta.url), join(folder, `${name}.cl`));
  const files = { offsets: `${name}.offsets.bin`, neighbours: `${name}.neighbours.bin` };
  const workload = { format: 1, name, file: `${name}.cl`, global: nodes, local: 128, ...fields };
  writeFileSync(join(folder, `${name}.yaml`), stringify({ ...workload, buffers: { ...files, ...buffers } }));
}
