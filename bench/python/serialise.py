"""JSON and pickle, there and back."""

import json
import pickle

records = [
    {"id": i, "name": f"user {i}", "tags": ["a", "é"], "score": i / 7, "on": i % 2} for i in range(2000)
]
for _ in range(60):
    records = pickle.loads(pickle.dumps(json.loads(json.dumps(records))))
print(len(json.dumps(records)))
