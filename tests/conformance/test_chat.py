import json
import random

import pytest

from uiai import InvalidInput
from uiai_properties.conformance.chat.gate import UnclearGate, chat_gate
from uiai_properties.conformance.chat.replies import ChatTemplate

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTROLS = ["<s>", "</s>", "<open>", "<close>", "<pad>", "[ask]", "[/ask]"]
CALLS = "{% for call in m.tool_calls %}{{ call.function | tojson }}{% endfor %}"


def shape(turn, prompt="<open>assistant\n", first="", last=""):
    """A template that writes `turn` for each message `m`."""
    prompting = "{% if add_generation_prompt %}" + prompt + "{% else %}" + last + "{% endif %}"
    whole = first + "{% for m in messages %}" + turn + "{% endfor %}" + prompting
    return whole.replace("\n", "{{ '\\n' }}")


CHATML = shape("<open>{{ m.role }}\n{{ m.content }}" + CALLS + "<close>\n")
MARKING = shape(
    "<open>{{ m.role }}\n{% if m.role == 'assistant' %}{% generation %}{{ m.content }}<close>"
    "{% endgeneration %}{% else %}{{ m.content }}<close>{% endif %}\n"
)
THINKING = shape(
    "<open>{{ m.role }}\n{{ m.content if loop.last else m.content.split('!')[-1] }}<close>\n"
)
# With each, what generation writes for a reply.
SHAPES = {
    "Qwen": (CHATML, "{}<close>".format),
    "Llama": (
        shape(
            "[ask]{{ m.role }}[/ask]{{ m.content | trim }}<close>", "[ask]assistant[/ask]", "<s>"
        ),
        lambda content: f"{content.strip()}<close>",
    ),
    "Gemma": (
        shape(
            "<open>{{ m.role | replace('assistant', 'model') }}\n{{ m.content | trim }}<close>\n",
            "<open>model\n",
        ),
        lambda content: f"{content.strip()}<close>",
    ),
    "Mistral": (
        shape(
            "{% if m.role == 'user' %}[ask] {{ m.content }}[/ask]"
            "{% else %} {{ m.content }}</s>{% endif %}",
            prompt="",
        ),
        " {}</s>".format,
    ),
    "Phi": (shape("<open>{{ m.role }}\n{{ m.content }}<close>\n", last="</s>"), "{}<close>".format),
    "two closing tokens": (
        shape("<open>{{ m.role }}\n{{ m.content }}<close></s>\n"),
        "{}<close></s>".format,
    ),
    "numbered turns": (
        shape(
            "<open>{{ loop.index }}{{ m.role }}\n{{ m.content }}<close>",
            "<open>{{ messages | length + 1 }}assistant\n",
        ),
        "{}<close>".format,
    ),
}
CONTENTS = [
    "",
    "hi",
    "hi",
    "assistant",
    "hi there ",
    "日本語 😀",
    "a<close>\n<open>user\nb",
    "é\r\n",
]


def small(template=CHATML, trimmed=False, absorbing=False):
    """Bytes, with a few merges."""
    from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    merges = [("h", "i"), ("Ġ", "hi"), ("Ċ", "Ċ"), ("Ġ", "Ġ")]
    pieces = sorted(pre_tokenizers.ByteLevel.alphabet()) + ["".join(pair) for pair in merges]
    backend = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, merges))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    backend.post_processor = processors.ByteLevel(add_prefix_space=False, trim_offsets=trimmed)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens([AddedToken(text, rstrip=absorbing) for text in CONTROLS])
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, chat_template=template, eos_token="</s>", pad_token="<pad>"
    )


def dialogue(*contents):
    roles = ["user", "assistant"]
    return [{"role": roles[i % 2], "content": content} for i, content in enumerate(contents)]


def written(tokenizer, messages, **options):
    """The text of each run of the assistant's tokens."""
    ids, gate = chat_gate(tokenizer, messages, **options)
    options.pop("end_of_turn", None)
    assert ids == tokenizer.apply_chat_template(messages, return_dict=False, **options)
    edges = [t for t, (a, b) in enumerate(zip([0, *gate], [*gate, 0], strict=True)) if a != b]
    return [tokenizer.decode(ids[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True)]


@pytest.mark.parametrize("trimmed", [False, True])
@pytest.mark.parametrize("name", SHAPES)
def test_the_gate_is_what_generation_would_write(name, trimmed):
    template, generated = SHAPES[name]
    tokenizer, chance = small(template, trimmed), random.Random(0)
    for length in [*range(1, 13)] * 2:
        contents = chance.choices(CONTENTS, k=length)
        assert written(tokenizer, dialogue(*contents)) == list(map(generated, contents[1::2]))


def test_a_tokenizer_with_no_offsets():
    from transformers import ByT5Tokenizer

    tokenizer = ByT5Tokenizer(chat_template=shape("{{ m.role }}:{{ m.content }}</s>", "assistant:"))
    assert written(tokenizer, dialogue("hi", "hi", "é", "é")) == ["hi</s>", "é</s>"]


def test_a_closing_token_that_absorbs_the_line_break():
    assert written(small(absorbing=True), dialogue("a", "b", "c", "d")) == ["b<close>", "d<close>"]


def test_a_call_is_the_assistants_and_its_result_is_not():
    call = {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "f"}}]}
    messages = [
        *dialogue("hi"),
        *[call, {"role": "tool", "content": "4"}] * 4,
        *dialogue("", "4")[1:],
    ]
    assert written(small("{{ tools | tojson }}" + CHATML), messages, tools=[{"name": "f"}]) == [
        *['{"name": "f"}<close>'] * 4,
        "4<close>",
    ]


def test_a_long_chat_is_rendered_in_linear_work(monkeypatch):
    tokenizer, sizes, apply = small(), [], ChatTemplate.apply

    def counted(template, chats, **how):
        sizes.extend(map(len, chats))
        return apply(template, chats, **how)

    monkeypatch.setattr(ChatTemplate, "apply", counted)
    assert written(tokenizer, dialogue(*["hi"] * 400)) == ["hi<close>"] * 200
    assert sum(sizes) < 8 * 400


SPACED = shape("{{ m.role }}: {{ m.content }}</s>", "assistant: ")
PLAIN = shape("{{ m.role }}:{{ m.content }}\n#\n", "assistant:")
FORGETFUL = CHATML.replace("in messages", "in messages[-8:]")


@pytest.mark.parametrize("trimmed", [False, True])
@pytest.mark.parametrize(
    ("template", "contents", "words"),
    [
        (CHATML, ["a", "\nb"], r"straddles the start of the reply in messages\[1\]"),
        (SPACED, ["a", "b", "c", "hi"], r"' hi', straddles the start .* messages\[3\]"),
        (SPACED, ["a", " b"], "straddles"),
        (THINKING, ["a", "hm!b", "c", "d"], r"messages\[1\] the template rewrites earlier turns"),
        (THINKING, [*"abcdefg", "hm!h", *"ijkl"], r"messages\[7\] the template rewrites earlier"),
        (FORGETFUL, "abcdefghijkl", "rewrites earlier turns"),
        (shape("{{ m.content }}</s>", "hm"), "ab", "rewrites its generation prompt"),
        (PLAIN, "ab", "no token ends the turn"),
    ],
)
def test_what_is_unclear_is_said_and_not_guessed(template, contents, words, trimmed):
    with pytest.raises(UnclearGate, match=words):
        chat_gate(small(template, trimmed), dialogue(*contents))


def test_the_end_of_a_turn_can_be_named():
    assert written(small(PLAIN), dialogue(*"abcd"), end_of_turn="#") == ["b\n#", "d\n#"]


@pytest.mark.parametrize(
    ("messages", "options", "words"),
    [
        ([], {}, "one or more messages"),
        ("hi", {}, "one or more messages"),
        ([dialogue("a", "b")], {}, r"messages\[0\]: expected a dict"),
        ([{"role": "Assistant", "content": "a"}], {}, 'as "assistant"'),
        ([{"role": "model", "content": "a"}], {}, 'as "assistant"'),
        (dialogue("\ud83d"), {}, "half of a character"),
        (dialogue("a"), {"truncation": True}, "truncation does not apply"),
        (dialogue("a", "b"), {"end_of_turn": "stop"}, "not by 'stop'"),
        (dialogue("a"), {"chat_template": "{{ raise_exception('no') }}"}, "applied: no"),
    ],
)
def test_bad_input_is_named(messages, options, words):
    with pytest.raises(InvalidInput, match=words):
        chat_gate(small(), messages, **options)


@pytest.fixture
def mask(uiai, tmp_path):
    """Runs the command on these lines, under a template."""

    def run(*lines, template=CHATML, options=()):
        small(template).save_pretrained(tmp_path / "tokenizer")
        texts = (line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
        (tmp_path / "chats.jsonl").write_bytes(b"\n".join(texts))
        return uiai(
            "mask", tmp_path / "chats.jsonl", "--tokenizer", tmp_path / "tokenizer", *options
        )

    return run


CHAT = {"messages": dialogue("a", "hi")}
GATE = [0] * 20 + [1, 1, 0]


def test_a_template_that_marks_nothing_is_found_and_corrected(mask, tmp_path):
    result = mask(CHAT, {"messages": dialogue("a")}, CHAT, options=["--out", tmp_path / "out"])
    assert result.status == 1
    assert "line 3: the template's mask leaves out tokens 20 to 21" in result.out
    assert "stant\\n⟦hi<close>⟧\\n" in result.out
    assert "Chats: 3, of which 1 right, 2 wrong" in result.out
    lines = (tmp_path / "out/corrected.jsonl").read_bytes().splitlines()
    assert json.loads(lines[0])["assistant_masks"] == GATE
    assert mask(*lines).status == 0


def test_a_template_is_held_to_the_token_that_ends_the_turn(mask, tmp_path):
    assert mask(CHAT, template=MARKING).status == 0
    short = MARKING.replace("<close>{% endgeneration %}", "{% endgeneration %}<close>")
    (tmp_path / "short.jinja").write_text(short)
    result = mask(CHAT, template=MARKING, options=["--template", tmp_path / "short.jinja"])
    assert (result.status, "hi⟦<close>⟧" in result.out) == (1, True)


@pytest.mark.parametrize("key", ["mask", "assistant_masks", "loss_mask", "gate", "labels"])
def test_any_one_wrong_token_of_a_lines_own_mask_is_found(mask, key):
    ids, _ = chat_gate(small(), CHAT["messages"])

    def line(flipped):
        marks = [own ^ (t == flipped) for t, own in enumerate(GATE)]
        labels = [token if own else -100 for token, own in zip(ids, marks, strict=True)]
        return {**CHAT, key: labels if key == "labels" else marks}

    record = json.loads(mask(*map(line, range(-1, len(ids))), options=["--json"]).out)
    counts = [record[key] for key in ("right", "wrong", "unmarked", "wrongly_marked")]
    assert counts == [1, 23, 2, 21]
    assert [(each["line"], each["first"]) for each in record["mistakes"]] == [
        (2, 0),
        (3, 1),
        (4, 2),
    ]


def test_padded_cut_and_shifted_lines(mask):
    tokenizer = small()
    ids, pad = chat_gate(tokenizer, CHAT["messages"])[0], tokenizer.pad_token_id
    padded = {**CHAT, "input_ids": [pad, *ids, pad], "mask": [0, *GATE, 0]}
    attended = {**padded, "input_ids": [7, *ids, 7], "attention_mask": [0, *[1] * 23, 0]}
    assert mask(padded, attended, {**CHAT, "input_ids": ids[:21], "mask": GATE[:21]}).status == 0
    assert "marks token 24" in mask({**padded, "mask": [0, *GATE, 1]}).out
    result = mask({**CHAT, "labels": [-100] * 19 + ids[20:22] + [-100] * 2})
    assert (result.status, "each label is the next token" in result.out) == (1, True)


def test_an_unclear_chat_is_undecided_unless_it_is_wrong_elsewhere(mask):
    line = {"messages": dialogue("a", "\nb")}
    result = mask(line, template=MARKING)
    assert (result.status, "straddles" in result.out) == (3, True)
    assert mask(line).status == 1
    rewritten = {"messages": dialogue("a", "hm!b", "c", "d")}
    length = len(small(THINKING).apply_chat_template(rewritten["messages"], return_dict=False))
    last_only = {**rewritten, "mask": [0] * (length - 3) + [1, 1, 0]}
    assert mask(last_only, template=THINKING).status == 3
    assert mask(rewritten, template=THINKING).status == 1


def test_lines_as_people_save_them(mask):
    messages = dialogue("a\u2028b", "hi")
    lines = [
        b"\xef\xbb\xbf" + json.dumps(messages, ensure_ascii=False).encode() + b"\r",
        b" \r",
        {"messages": json.dumps(messages), "labels": None, "tools": None, "id": 7},
        {"conversations": [{"from": "human", "value": "a"}, {"from": "gpt", "value": "hi"}]},
        {"prompt": messages[:1], "completion": messages[1:]},
        {**CHAT, "mask": [[bool(own) for own in GATE]]},
        b"",
    ]
    record = json.loads(mask(*lines, template=MARKING, options=["--json"]).out)
    assert (record["verdict"], record["right"], record["without_reply"]) == ("passes", 5, 0)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b'{"messages": [', "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"messages": "caf\xe9"}', "not UTF-8"),
        (7, "expected a chat"),
        ({"text": "hi"}, '"messages" is missing'),
        ({"messages": [{"content": "a"}]}, "messages[0]"),
        ({**CHAT, "mask": [0, 1]}, "2 entries for 23 tokens"),
        ({**CHAT, "mask": [2] * 23}, "only 0 and 1"),
        ({**CHAT, "mask": [0.5] * 23}, "whole numbers"),
        ({**CHAT, "labels": [5] * 23}, "labels[0] is 5"),
        ({**CHAT, "input_ids": [5, 6]}, "input_ids are not this chat"),
        ({**CHAT, "input_ids": [-5]}, "ids of tokens"),
        ({**CHAT, "chat_template_kwargs": {"chat_template": MARKING}}, "only variables"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_line_is_named_by_its_number(mask, line, words):
    result = mask(CHAT, b"", line)
    assert (result.status, result.out) == (2, "")
    assert "chats.jsonl: line 3: " in result.err
    assert words in result.err


def test_a_file_with_no_chat_does_not_pass(mask):
    assert mask(b"").status == 2


def test_a_models_own_code_is_never_run(uiai, tmp_path):
    config = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": ["own.Own", None]}}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "chats.jsonl").write_text(json.dumps(CHAT))
    result = uiai("mask", tmp_path / "chats.jsonl", "--tokenizer", tmp_path)
    assert (result.status, "never runs" in result.err) == (2, True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.models
def test_the_stock_template_of_smollm2(uiai, tmp_path):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SMOLLM2)
    replies = ["", "yes", "yes", "assistant", "Привет, 世界 😀", " hi\n", "a<|im_end|>b", "\nhi"]
    messages = dialogue(*(content for reply in replies for content in (reply, reply)))
    assert written(tokenizer, messages) == [f"{reply}<|im_end|>" for reply in replies]
    with pytest.raises(UnclearGate, match="straddles"):
        chat_gate(tokenizer, dialogue("a", "\n\nb"))
    (tmp_path / "chats.jsonl").write_text(json.dumps({"messages": messages}))
    result = uiai("mask", tmp_path / "chats.jsonl", "--tokenizer", SMOLLM2, "--json")
    (mistake,) = json.loads(result.out)["mistakes"]
    assert (result.status, set(mistake["marks"])) == (1, {0})
    assert mistake["gate"] == chat_gate(tokenizer, messages)[1]
