"""`accord diff`: what changed between versions, whether policy allows it, and whom it affects."""
