pytest_plugins = ["a2a_interop.pytest_plugin"]
