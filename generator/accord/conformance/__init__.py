"""`accord check`: whether all that a producer's schema allows keeps a contract."""
