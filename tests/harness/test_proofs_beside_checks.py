"""A proof sits in the folder of a check that it proves."""

from importlib import import_module

import pytest

from a2a_interop._runner.catalogue import all_checks, modules_named


def folder_of(module):
    return module.split(".")[2]


# Those of `gateways` also prove who is blamed, for a check of any subject.
MODULES = [each for each in modules_named("proofs") if folder_of(each) != "gateways"]


@pytest.mark.parametrize("module", MODULES)
def test_each_proof_is_beside_a_check_that_it_proves(module):
    # The checks of `hosting` are staged on a platform, which no subject may import.
    homes = {folder_of(module), *(["hosting"] if "._platforms." in module else [])}
    strays = []
    for proof in import_module(module).PROOFS:
        # A legal pair names the checks that it tries. A legal agent meets them all.
        ids = proof.fails or [check.id for check in getattr(proof.peer, "checks", ())]
        if ids and not homes & {folder_of(all_checks()[each].judge.__module__) for each in ids}:
            strays.append(proof.name)
    assert strays == []
