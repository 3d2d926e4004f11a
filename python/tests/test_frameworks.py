"""The adapters, inside the frameworks that they are for."""

import json

import dspy
import pytest
from dspy.utils.exceptions import AdapterParseError
from langchain_core.exceptions import OutputParserException
from langchain_openai import ChatOpenAI
from pydantic_ai import Agent, NativeOutput, PromptedOutput, ToolOutput
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from support import Booking, places

from replyform import ReplyError
from replyform.dspy import Adapter
from replyform.langchain import OutputParser
from replyform.pydantic_ai import Checked

MESSY = "Sure! {guest: 'Ada', seats: '2',}"
CUT = '{"guest": "Ada", "seats": 2'
ADA = Booking(guest="Ada", seats=2)


def test_langchain(model):
    parser = OutputParser(Booking)
    chain = (
        ChatOpenAI(model="m", base_url=f"{model.url}/v1", api_key="none", max_retries=0) | parser
    )
    model.says(MESSY).says(CUT).says(CUT + "}", is_cut=True)
    assert chain.invoke(parser.get_format_instructions()) == ADA
    for _ in range(2):
        with pytest.raises(OutputParserException, match="^truncated"):
            chain.invoke("?")
    assert "Who the table is for." in json.dumps(model.requests[0])


def test_dspy(model):
    class Book(dspy.Signature):
        email: str = dspy.InputField()
        guest: str = dspy.OutputField(desc="Who the table is for")
        seats: int = dspy.OutputField(le=8)

    lm = dspy.LM("openai/m", api_base=f"{model.url}/v1", api_key="none", cache=False, num_retries=0)
    model.says(MESSY).says(CUT).says(CUT + "}", is_cut=True).says(CUT + "0}")
    with dspy.context(lm=lm, adapter=Adapter()):
        assert dict(dspy.Predict(Book)(email="Ada, for 2.")) == dict(ADA)
        for kind in ("truncated", "truncated", "invalid"):
            with pytest.raises(AdapterParseError, match=kind):
                dspy.Predict(Book)(email="?")
    assert "Who the table is for" in json.dumps(model.requests[0])
    assert "response_format" not in model.requests[0]


def agent(model, output_type):
    provider = OpenAIProvider(base_url=f"{model.url}/v1", api_key="none")
    return Agent(
        OpenAIChatModel("m", provider=provider), output_type=output_type, capabilities=[Checked()]
    )


def test_pydantic_ai_reads_text_and_asks_again(model):
    model.says(MESSY.replace("Ada", "Nobody")).says(MESSY)
    assert agent(model, PromptedOutput(Booking)).run_sync("?").output == ADA
    assert "not a guest's name" in json.dumps(model.requests[1])


def test_pydantic_ai_reads_an_output_tool(model):
    model.says('{"response": [true]}', tool="final_result").says(
        "{response: ['1', 2]}", tool="final_result"
    )
    assert agent(model, list[int]).run_sync("?").output == [1, 2]
    assert len(model.requests) == 2


def test_pydantic_ai_takes_no_cut_reply(model):
    with pytest.raises(ReplyError, match="^truncated"):
        agent(model.says(CUT + "}", is_cut=True), PromptedOutput(Booking)).run_sync("?")


@pytest.mark.parametrize("mode", [ToolOutput, NativeOutput, PromptedOutput])
def test_pydantic_ai_is_never_forced_to_state_a_value(model, mode):
    tool = "final_result" if mode is ToolOutput else None
    model.says('{"guest": "Ada", "seats": null}', tool=tool)
    with pytest.raises(ReplyError) as caught:
        agent(model, mode(Booking)).run_sync("?")
    assert places(caught.value) == [(("seats",), "not_stated")]
    (request,) = map(json.dumps, model.requests)
    assert "maximum" not in request and "null" in request
