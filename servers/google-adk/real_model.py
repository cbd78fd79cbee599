"""A real model, through ADK's OpenAI integration."""

from google.adk.integrations.openai import OpenAILlm

from kit.endpoint import Endpoint


def real_model(endpoint: Endpoint) -> OpenAILlm:
    return OpenAILlm(model=endpoint.model, base_url=endpoint.url, api_key=endpoint.key)
