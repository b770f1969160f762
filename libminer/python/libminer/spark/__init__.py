"""libminer on PySpark, with the engine running in the executors.

`itemsets` and `repeats` give one exact answer for a distributed DataFrame. `stream_itemsets` and
`stream_repeats` keep a sliding window for each key of a streaming one.
"""

from libminer.spark._batch import itemsets, repeats
from libminer.spark._streaming import stream_itemsets, stream_repeats

__all__ = ["itemsets", "repeats", "stream_itemsets", "stream_repeats"]
