import json
import shutil

import huggingface_hub
import pytest
import torch
from huggingface_hub import constants, errors
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

from attnbook.text import load_vectors


@pytest.fixture(autouse=True)
def hub_cache(tmp_path, monkeypatch):
    """An empty cache, and no connection."""

    def download(model, name):
        raise errors.LocalEntryNotFoundError("offline")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


@pytest.mark.parametrize(
    ("token", "pieces"),
    [
        ("good", ["good"]),
        ("unkindness", ["unkind", "##ness"]),  # the longest start, not "un"
        ("ungoods", ["un", "##good", "##s"]),
        ("film's", ["film", "'", "s"]),
        ("fílms", ["film", "##s"]),
        ("好", ["好"]),
        ("goodx", []),
        ("ness", []),
        ("good" + "s" * 200, []),
    ],
)
def test_word_pieces(bert_folder, token, pieces):
    assert load_vectors(f"hf:{bert_folder}").pieces(token) == pieces


def test_a_word_is_the_mean_of_its_pieces(bert_folder):
    entries = (bert_folder / "vocab.txt").read_text("utf-8").split()
    table = load_file(bert_folder / "model.safetensors")["embeddings.word_embeddings.weight"]
    table = table[: len(entries)]
    mean = table[[entries.index("film"), entries.index("##s")]].mean(dim=0) - table.mean(dim=0)
    (vector,) = load_vectors(f"hf:{bert_folder}").embed(["films"])
    assert_close(vector, mean / mean.square().mean().sqrt(), atol=5e-3, rtol=0)


def test_tokenizer_json_serves_as_well_as_vocab_txt(bert_folder):
    expected = load_vectors(f"hf:{bert_folder}").entries
    vocabulary = {piece: expected.index(piece) for piece in sorted(expected)}
    model = {"continuing_subword_prefix": "##", "vocab": vocabulary}
    (bert_folder / "tokenizer.json").write_text(json.dumps({"model": model}))
    (bert_folder / "vocab.txt").unlink()
    assert load_vectors(f"hf:{bert_folder}").entries == expected


def test_a_unigram_vocabulary_is_read_as_word_pieces(bert_folder):
    vocabulary = [[piece, -1.0] for piece in ["<unk>", "▁", "s", "▁film", "好", "!", "ness"]]
    model = {"type": "Unigram", "vocab": vocabulary}
    (bert_folder / "tokenizer.json").write_text(json.dumps({"model": model}))
    pieces = map(load_vectors(f"hf:{bert_folder}").pieces, ["films", "好", "!", "ness"])
    assert list(pieces) == [["film", "##s"], ["好"], ["!"], []]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("vocab.txt", None, "no WordPiece or Unigram vocabulary"),
        ("vocab.txt", b"piece\n" * 99, "no token table"),
        ("vocab.txt", b"\xe5\xa5", r"vocab\.txt is damaged"),
        ("tokenizer.json", b'{"model": {"type": "BPE"}}', "no WordPiece or Unigram vocabulary"),
        ("tokenizer.json", b'{"model": {"ty', r"tokenizer\.json is damaged"),
        ("tokenizer.json", b"{}", "no WordPiece or Unigram vocabulary"),
        ("model.safetensors", None, r"no model\.safetensors"),
        ("model.safetensors", b"version https", r"model\.safetensors is damaged"),
    ],
)
def test_an_unusable_model_is_explained(bert_folder, name, content, message):
    if content is None:
        (bert_folder / name).unlink()
    else:
        (bert_folder / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        load_vectors(f"hf:{bert_folder}")


def test_another_table_is_not_taken_for_the_tokens(bert_folder):
    save_file({"position_embeddings.weight": torch.ones(99, 4)}, bert_folder / "model.safetensors")
    with pytest.raises(ValueError, match="no token table"):
        load_vectors(f"hf:{bert_folder}")


def test_a_name_is_downloaded(bert_folder, monkeypatch):
    def download(model, name):
        assert model == "some/bert"
        if not (bert_folder / name).exists():
            raise errors.EntryNotFoundError(name)
        return str(bert_folder / name)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert load_vectors("hf:some/bert").pieces("good") == ["good"]


def test_a_cached_model_works_offline_even_without_tokenizer_json(bert_folder, hub_cache):
    model, commit = hub_cache / "models--some--bert", "0" * 40
    shutil.copytree(bert_folder, model / "snapshots" / commit)
    for name, content in {"refs/main": commit, f".no_exist/{commit}/tokenizer.json": ""}.items():
        (model / name).parent.mkdir(parents=True)
        (model / name).write_text(content)
    assert load_vectors("hf:some/bert").pieces("good") == ["good"]


@pytest.mark.parametrize("source", ["hf:some/bert", "hf:", "hf:./no/such/folder"])
def test_offline_the_error_gives_a_remedy(source):
    with pytest.raises(OSError, match="'hf:<its folder>'"):
        load_vectors(source)


def test_a_character_listed_twice_gets_its_commoner_row(bert_folder):
    vocabulary = [[piece, -1.0] for piece in ["<unk>", "大", "?", "▁大"]]
    model = {"type": "Unigram", "vocab": vocabulary}
    (bert_folder / "tokenizer.json").write_text(json.dumps({"model": model}))
    vectors = load_vectors(f"hf:{bert_folder}")
    assert torch.cosine_similarity(vectors.embed(["大"]), vectors.table[1:2].float()) > 0.9999
    assert vectors.pieces("？") == ["?"]
