"""Peers that are broken in one way each, or odd and yet legal. Proofs are made of them."""
