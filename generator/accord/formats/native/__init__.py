"""Accord's own format. Every other format is translated to its main spelling, and then read."""

from accord.formats.native.writer import contract_data
from accord.formats.registry import Format

FORMAT = Format("accord", write=contract_data)
