// Files, children, signals, sockets and the C libraries.
import { execFile, spawn, spawnSync } from "node:child_process";
import crypto from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import zlib from "node:zlib";

const folder = fs.mkdtempSync(`${os.tmpdir()}/`);
process.chdir(folder);
fs.mkdirSync("a/b", { recursive: true });
await fs.promises.writeFile("a/b/zoë", "é€😀");
fs.cpSync("a", "c", { recursive: true });
console.log(fs.readdirSync("c", { recursive: true }), await text(fs.createReadStream("c/b/zoë", { highWaterMark: 1 })));
console.log(await fs.promises.rename("absent", "d").catch((error) => error.message));

console.log(spawnSync("sh", ["-c", "cat; ls; exit 3"], { input: "in\n", cwd: "a", encoding: "utf8" }).output);
console.log(spawnSync("absent").error.code, spawnSync("sleep", ["60"], { timeout: 1 }).signal);
console.log(await promisify(execFile)("head", ["-c", "900000", "/dev/zero"]).then(({ stdout }) => stdout.length));
const source = "process.on('SIGTERM', () => process.exit(7)).on('message', (it) => process.send(it + 1))";
const child = spawn(process.execPath, ["-e", source], { stdio: ["ignore", "inherit", "inherit", "ipc"] });
child.send(1);
console.log((await once(child, "message"))[0], child.kill(), await once(child, "exit"));

const server = http.createServer((request, response) =>
  request.pipe(zlib.createGzip()).pipe(response.setHeader("Content-Encoding", "gzip")),
);
await once(server.listen(0, "127.0.0.1"), "listening");
const response = await fetch(`http://127.0.0.1:${server.address().port}`, { method: "POST", body: "there and back" });
console.log(response.status, await response.text());
server.close().closeAllConnections();

console.log(zlib.brotliDecompressSync(zlib.brotliCompressSync("squeezed")).toString());
for (const name of ["md5", "sha1", "sha256", "sha512", "sha3-256"])
  console.log(crypto.createHmac(name, "key").update("é").digest("base64"));
console.log(crypto.pbkdf2Sync("a", "b", 3, 24, "sha1"), crypto.scryptSync("a", "b", 16, { N: 16 }));
console.log(
  new URL("../x y?é#f", "https://user@BÜCHER.example:443/a/b/").href,
  new URL("./a/../b", "file:///c/d").href,
);
fs.rmSync(folder, { recursive: true });
