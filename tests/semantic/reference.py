"""Prints the numbers in src/semantic/model/reference_tests.rs, from BERT in 64-bit NumPy.

Needs numpy, safetensors and tokenizers. The argument is a folder with each model under owner/name.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

QUERY = "How many people live in Berlin?"
PASSAGES = [
    "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
    "Berlin is well known for its museums.",
    "Owls hunt mostly at night.",
]


def states(name, *texts, longest=512):
    folder = Path(sys.argv[1], name)
    config = json.loads((folder / "config.json").read_text())
    w = {k.removeprefix("bert."): v for k, v in load_file(folder / "model.safetensors").items()}
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(longest)
    tokens = tokenizer.encode(*texts)

    def dense(x, name):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + config["layer_norm_eps"])
        return x * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    rows = {"word": tokens.ids, "token_type": tokens.type_ids, "position": range(len(tokens))}
    x = sum(w[f"embeddings.{k}_embeddings.weight"][list(v)].astype(float) for k, v in rows.items())
    x = norm(x, "embeddings")
    for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{part}").reshape(len(x), config["num_attention_heads"], -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        shares = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1]))
        context = (shares / shares.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(x + dense(context, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x, dense


def show(label, vector):
    print(label, np.round(1000 * vector[:16] / np.linalg.norm(vector)).astype(int).tolist())


MINI, E5 = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
show("mean", states(MINI, PASSAGES[0])[0].mean(0))
show("cls", states(MINI, PASSAGES[0])[0][0])
show("max", states(MINI, PASSAGES[0])[0].max(0))
show("8 tokens", states(MINI, PASSAGES[0], longest=8)[0].mean(0))
show("e5 query", states(E5, f"query: {QUERY}")[0].mean(0))
show("e5 passage", states(E5, f"passage: {QUERY}")[0].mean(0))
for passage in [*PASSAGES, PASSAGES[0] + " Owls hunt." * 300]:
    x, dense = states("cross-encoder/ms-marco-MiniLM-L6-v2", QUERY, passage)
    print("logit", dense(np.tanh(dense(x[0], "pooler.dense")), "classifier").round(2))
