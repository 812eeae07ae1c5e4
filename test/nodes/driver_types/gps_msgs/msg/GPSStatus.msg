# The fields that we read.
int16 status
uint16 satellites_used
