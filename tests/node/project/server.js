import express from "express";

const app = express();
app.use(express.json());
app.use("/files", express.static("src"));
app.get("/hello/:name", (request, response) => response.json({ hello: request.params.name, ...request.query }));
app.post("/sum", (request, response) => response.status(201).send(`${request.body.reduce((a, b) => a + b)}`));
app.listen(3000, () => console.log("listening"));
