import json
import random

import pytest

from uiai import InvalidInput
from uiai_properties.conformance.chat.gate import UnclearGate, chat_gate
from uiai_properties.conformance.chat.templates import ChatTemplate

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
    assert "Chats: 3, of which 0 right, 2 wrong and 1 undecided" in result.out
    lines = (tmp_path / "out/corrected.jsonl").read_bytes().splitlines()
    assert json.loads(lines[0])["assistant_masks"] == GATE
    assert mask(lines[0], lines[2]).status == 0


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
        ({"conversations": [{"from": "narrator", "value": "a"}]}, "'narrator' is unknown"),
        ({"messages": dialogue(*"abc"), "chosen": "d"}, "'chosen' is not in the chat"),
        ({"messages": [*dialogue("a"), {"role": "assistant", "text": "b"}]}, 'no "content"'),
        ({**CHAT, "input_ids": [10**6]}, "ids of tokens"),
        ({**CHAT, "input_ids": [-5]}, "ids of tokens"),
        ({**CHAT, "chat_template_kwargs": {"chat_template": MARKING}}, "only variables"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_line_is_named_and_stops_no_other(mask, line, words):
    result = mask(CHAT, b"", line, CHAT, template=MARKING)
    assert (result.status, "Chats: 3, of which 2 right" in result.out) == (2, True)
    assert "chats.jsonl: line 3: " in result.err
    assert words in result.err


def corrections(mask, tmp_path, *lines, **how):
    result = mask(*lines, **how, options=["--out", tmp_path / "out"])
    written = (tmp_path / "out/corrected.jsonl").read_text().splitlines()
    return result, list(map(json.loads, written))


def marking(template, messages, *texts, **options):
    """A line whose mask marks the first place of each of these texts."""
    tokenizer = small(template)
    text = tokenizer.apply_chat_template(messages, tokenize=False, **options)
    encoding = tokenizer(text, return_offsets_mapping=True)
    spans = [(text.index(each), text.index(each) + len(each)) for each in texts]
    marks = [any(a <= start < b for a, b in spans) for start, _ in encoding["offset_mapping"]]
    return {"messages": messages, "mask": list(map(int, marks)), **options}


def marked(line, key="assistant_masks"):
    return small().decode([t for t, own in zip(line["input_ids"], line[key], strict=True) if own])


def test_every_reply_of_a_saved_chat_is_marked(mask, tmp_path):
    speakers = {"human": "q", "function_call": "F", "observation": "r", "chatgpt": "A"}
    turns = [{"from": speaker, "value": value} for speaker, value in speakers.items()]
    asked, answer = dialogue(*"qFr"), dialogue(*"qA")[1:]
    lines = [
        {"conversations": turns, "system": "be brief", "score": None},
        {"messages": asked, "completion": answer},
        {"messages": asked, "completion": "A"},
        {"prompt": asked, "completion": "A"},
        {"messages": asked + answer, "prompt": asked, "completion": answer},
    ]
    result, written = corrections(mask, tmp_path, *lines)
    assert (result.status, set(map(marked, written))) == (1, {"F<close>A<close>"})
    assert all(line.items() <= again.items() for line, again in zip(lines, written, strict=True))
    assert "be brief" in small().decode(written[0]["input_ids"])


def test_a_line_in_which_no_reply_is_judged_does_not_pass(mask):
    ids, _ = chat_gate(small(), CHAT["messages"])
    for line in {"messages": dialogue("a")}, {**CHAT, "input_ids": ids[:9], "mask": [0] * 9}:
        assert mask(CHAT, line, template=MARKING).status == 3


RESULTS = "{% for r in m.tool_responses %}[ask]{{ r.response }}[/ask]{% endfor %}"
CALLING = {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "f"}}]}


@pytest.mark.parametrize(
    ("body", "own"),
    [
        (CALLS + RESULTS + "{{ m.content }}", ['{"name": "f"}', "So.<close>"]),
        ("{{ m.content }}" + CALLS + RESULTS, ['So.{"name": "f"}', "<close>"]),
    ],
)
def test_a_result_inside_the_turn_is_not_the_assistants(body, own):
    tokenizer = small(shape("<open>{{ m.role }}\n" + body + "<close>\n"))
    reply = {**CALLING, "content": "So.", "tool_responses": [{"response": "4"}, {"response": "5"}]}
    assert written(tokenizer, [*dialogue("a"), reply] * 4) == own * 4


@pytest.mark.parametrize(
    ("template", "reply", "part"),
    [
        (MARKING, CALLING, "tool_calls"),
        (MARKING, {"role": "assistant", "function_call": {"name": "f"}}, "function_call"),
        (MARKING.replace("m.content", "m.content[:1]"), dialogue("a", "bc")[1], "content"),
    ],
)
def test_a_reply_that_the_template_drops_is_said_to_be_lost(mask, template, reply, part):
    result = mask({"messages": [*dialogue("a"), reply]}, template=template)
    assert (result.status, f"{part} of messages[1], so it is lost" in result.out) == (3, True)


@pytest.mark.parametrize(
    ("texts", "status"),
    [
        ([], 1),
        (["B<close>", "D<close>", "C"], 1),
        (["B<close>", "D<close>", "E"], 1),
        (["B<close>\n<open>user", "D<close>"], 1),
        (["B<close>", "D<close>"], 3),
    ],
)
def test_what_is_certainly_wrong_fails_among_rewritten_turns(mask, texts, status):
    line = marking(THINKING, dialogue("A", "hm!B", "C", "hm!D", "E"), *texts)
    assert mask(line, template=THINKING).status == status


def test_a_rewritten_reply_that_is_never_closed_is_not_taken_for_the_worlds(mask):
    ending = "{{ '[ask]' if m.tool_calls else '<close>' }}"
    template = shape("<open>{{ m.role }}{{ m.content }}" + CALLS + ending, "<open>assistant!")
    line = marking(template, [*dialogue(*"ABC"), CALLING], "B<close>", '{"name": "f"}[ask]')
    assert mask(line, template=template).status == 3


def test_a_reply_of_weight_0_may_be_left_out(mask, tmp_path):
    messages = dialogue(*"ABCD")
    messages[1]["weight"] = 0
    obeying = marking(CHATML, messages, "D<close>")
    assert mask(obeying, marking(CHATML, messages, "B<close>", "D<close>")).status == 0
    result, written = corrections(mask, tmp_path, obeying, marking(CHATML, messages, "B<close>"))
    assert (result.status, [marked(line, "mask") for line in written]) == (1, ["D<close>"] * 2)


@pytest.mark.parametrize("reply", ["hi", "\nhi", "é hi 😀  hi"])
def test_ids_as_a_model_sampled_them(mask, reply):
    tokenizer, messages = small(), dialogue("a", reply)
    prompt = tokenizer.apply_chat_template(messages[:1], add_generation_prompt=True)["input_ids"]
    sampled = [token for piece in [*reply, "<close>"] for token in tokenizer.encode(piece)]
    ids, gate = prompt + sampled, [0] * len(prompt) + [1] * len(sampled)
    flipped = ([own ^ (t == wrong) for t, own in enumerate(gate)] for wrong in range(-1, len(ids)))
    lines = [{"messages": messages, "input_ids": ids, "mask": marks} for marks in flipped]
    record = json.loads(mask(*lines, options=["--json"]).out)
    assert (record["right"], record["wrong"], mask(lines[0]).status) == (1, len(ids), 0)


def test_ids_of_another_chat_leave_the_other_lines_judged(mask):
    ids, _ = chat_gate(small(), CHAT["messages"])
    packed = {**CHAT, "input_ids": ids * 2, "mask": GATE * 2}
    second_bos = {**CHAT, "input_ids": [ids[0], *ids], "mask": [0, *GATE]}
    result = mask(packed, second_bos, {**CHAT, "mask": GATE})
    assert (result.status, "1 right, 0 wrong and 2 undecided" in result.out) == (3, True)
    assert "input_ids are not this chat" in result.out
    assert mask({**packed, "mask": [1] * 46}).status == 1


@pytest.mark.parametrize("indent", [None, 2])
def test_chats_in_one_array(mask, indent):
    for chats, count in ([CHAT, CHAT["messages"], CHAT], 3), (CHAT["messages"], 1):
        result = mask(json.dumps(chats, indent=indent).encode(), template=MARKING)
        assert (result.status, f"of which {count} right" in result.out) == (0, True)


def test_a_slip_in_an_array_is_named_by_its_line(mask):
    result = mask(b"[", CHAT, b"", b",]")
    assert (result.status, "line 4: the array is not JSON" in result.err) == (2, True)


def test_a_template_that_needs_tools(mask):
    needing = "{% if not tools %}{{ raise_exception('no tools') }}{% endif %}" + MARKING
    assert mask({**CHAT, "tools": [{"name": "f"}]}, template=needing).status == 0


def test_a_turn_that_the_next_roles_token_ends(mask):
    role = "{{ '[ask]' if m.role == 'user' else '<open>' }}"
    template = shape(role + "\n{{ m.content }}", "<open>\n")
    lines = [marking(template, dialogue(*"ABCD"), end, "D") for end in ("B[ask]", "B")]
    named = {"template": template, "options": ["--end-of-turn", "[ask]"]}
    assert [mask(line, **named).status for line in lines] == [0, 1]


def test_the_line_break_after_a_turn_is_told_apart_and_may_be_allowed(mask):
    line = marking(CHATML, dialogue(*"ABCD"), "B<close>\n", "D<close>\n")
    worse = marking(CHATML, dialogue(*"ABCD"), "B<close>\n", "D<close>\n", "C")
    result = mask(line, line, line, worse)
    assert (result.status, "after a turn: 3. --allow-line-break" in result.out) == (1, True)
    assert result.out.startswith("line 4: ")
    assert "⟦C⟧" in result.out
    assert [mask(each, options=["--allow-line-break"]).status for each in (line, worse)] == [0, 1]


def test_shifted_labels_fail_even_at_the_right_places(mask):
    ids, _ = chat_gate(small(), CHAT["messages"])
    assert mask({**CHAT, "labels": [-100] * 20 + ids[21:23] + [-100]}).status == 1


def test_a_slow_tokenizer_is_named_as_the_cause(uiai, tmp_path):
    from transformers import ByT5Tokenizer

    ByT5Tokenizer(chat_template=SPACED).save_pretrained(tmp_path)
    (tmp_path / "chats.jsonl").write_text(json.dumps(CHAT))
    result = uiai("mask", tmp_path / "chats.jsonl", "--tokenizer", tmp_path)
    assert (result.status, "slow tokenizer" in result.err) == (2, True)


def test_control_tokens_that_are_spelled_out():
    tokenizer, messages = small(), dialogue("a<close>", "b</s>c", "d", "e")
    own = ["b</s>c<close>", "e<close>"]
    assert written(tokenizer, messages, sanitize_control_tokens=True) == own
    tokenizer.sanitize_control_tokens = True
    assert written(tokenizer, messages) == own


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


def text(words):
    return {"type": "text", "text": words}


def replying(template_body, **reply):
    """A chat whose reply the template writes as this body, and a template that marks it."""
    own = "{% generation %}" + template_body + "<close>{% endgeneration %}"
    turn = "{% if m.role == 'assistant' %}" + own + "{% else %}{{ m.content }}<close>{% endif %}"
    line = {"messages": [*dialogue("a"), {"role": "assistant", "content": "b", **reply}]}
    return line, shape("<open>{{ m.role }}\n" + turn + "\n")


TEXTS = "{% for part in m.content %}{{ part.text }}{% endfor %}"
NAMES = "{{ m.content }}{% for call in m.tool_calls %}{{ call.function.name }}{% endfor %}"
WHOLE = "{{ m.reasoning_content }}{{ m.thinking }}{{ m.content | tojson }}" + CALLS


@pytest.mark.parametrize(
    ("body", "reply"),
    [
        ("{{ m.content }}", {"reasoning_content": "hm", "reasoning": "hm"}),
        ("{{ m.content }}", {"thinking": "hm"}),
        ("{{ m.content.split('</think>')[-1] }}", {"content": "<think>hm</think>b"}),
        ("{{ m.content[0].text }}", {"content": [text("b"), text("c")]}),
        (TEXTS, {"content": [{"type": "thinking", "thinking": "hm"}, text("b")]}),
        (TEXTS, {"content": [text("b"), {"type": "tool_use", "name": "f", "input": {}}]}),
        (NAMES, {"tool_calls": [{"function": {"name": "f", "arguments": {"x": 1}}}]}),
        (NAMES, {"tool_calls": [{"function": {"name": "f", "arguments": '{"x": 1}'}}]}),
    ],
)
def test_no_piece_of_a_reply_is_dropped_unsaid(mask, body, reply):
    line, dropping = replying(body, **reply)
    result = mask(line, template=dropping)
    assert (result.status, "so it is lost" in result.out) == (3, True)
    assert mask(line, template=replying(WHOLE)[1]).status == 0


@pytest.mark.parametrize(
    "content",
    [
        [text("b"), {"type": "web_search_tool_result", "content": "4"}],
        {"blocks": [{"type": "tool_outputs", "outputs": [{"output": "4"}]}]},
    ],
)
def test_content_that_may_be_the_worlds_is_refused(mask, content):
    line, template = replying(WHOLE, content=content)
    assert mask(line, template=template).status == 2


OTHER = {"role": "assistant", "content": "z"}


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ({"rejected": [*dialogue("a"), OTHER]}, 2),
        ({"chosen": "hi", "rejected": "z"}, 2),
        ({"choices": [{"index": 0, "message": OTHER}]}, 2),
        ({"conversations": [{"from": "gpt", "value": "z"}]}, 2),
        ({"completion": [{**CALLING, "content": "hi"}]}, 3),
        ({"conversations": [{"from": "gpt", "value": "hi"}], "chosen": CHAT["messages"]}, 0),
        ({"answer": "7", "meta": {"from": "a book"}}, 0),
    ],
)
def test_a_reply_beside_the_chat_is_not_passed_over(mask, more, status):
    assert mask(CHAT | more, template=MARKING).status == status


def test_an_odd_first_line_or_column_stops_no_other_chat(mask):
    cut = json.dumps(CHAT["messages"]).encode()[:-9]
    assert "of which 1 right" in mask(cut, CHAT["messages"], template=MARKING).out
    assert mask([{**CHAT, "role": "a detective"}] * 2, template=MARKING).status == 0
