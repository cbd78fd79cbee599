"""Bedrock AgentCore Runtime."""
