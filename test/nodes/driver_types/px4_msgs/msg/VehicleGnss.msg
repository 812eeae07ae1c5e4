# The fields that we read.
uint64 timestamp
uint64 timestamp_sample
SensorGnss receiver
