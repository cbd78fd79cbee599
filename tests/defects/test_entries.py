"""What each shipped entry must have before it is a claim about somebody's software."""

import pytest

from a2a_interop._defects.entries import shipped_defects
from a2a_interop._defects.sources import (
    REPRODUCTIONS,
    our_stacks,
    reproduction_of,
    snippets_of,
    variants_applying,
)
from a2a_interop._runner.catalogue import all_checks
from a2a_interop._stacks.catalogue import Catalogue

each_defect = pytest.mark.parametrize("defect", shipped_defects(), ids=lambda defect: defect.id)
PLUMBING = ("site.options", "call.options", "seen.", "site.resources")


@each_defect
def test_it_names_real_checks_and_real_witnesses(defect):
    catalogue = Catalogue(our_stacks())

    for signature in defect.signatures:
        assert {pattern.partition(":")[0] for pattern in signature.checks} <= all_checks().keys()
        if witness := signature.witness:
            assert catalogue.find("client", witness.client)
            assert catalogue.find("server", witness.server.partition("+")[0])


@each_defect
def test_it_has_a_class_and_a_basis_for_it(defect):
    assert "class_" in defect.model_fields_set
    assert defect.basis or defect.class_ == "pitfall"
    assert defect.versions or defect.class_ != "bug"


@each_defect
def test_its_link_says_how_the_matter_stands(defect):
    assert bool(defect.upstream) == bool(defect.upstream_status)
    assert bool(defect.fixed_in) == (defect.upstream_status == "fixed")


@each_defect
def test_each_remedy_that_a_variant_applies_has_lines_to_paste(defect):
    ids = {each.id for each in shipped_defects()}

    for remedy in defect.remedies:
        snippets = snippets_of(remedy, defect)
        applying = {
            stack.name
            for stack, variant in variants_applying(remedy, defect)
            if remedy.code or variant in stack.manifest.variants.keys() - {"legacy-card"}
        }
        assert {name for each in snippets for name in each.stacks} >= applying
        assert not [word for each in snippets for word in PLUMBING if word in each.text]
        assert set(remedy.brings) <= ids


def test_each_reproduction_is_of_a_defect():
    scripts = {path for path in REPRODUCTIONS.glob("*/*") if path.is_file()}

    assert scripts <= set(map(reproduction_of, shipped_defects()))
