# The fields that we read, as PX4 names them after 1.18.
uint8 fix_type
uint8 satellites_used
float64 latitude
float64 longitude
float64 altitude_ellipsoid
float64 altitude_msl
float32 eph
float32 epv
bool vel_ned_valid
float32 vel_east
float32 vel_north
float32 vel_down
float32 speed_accuracy
uint8 jamming_state
uint8 spoofing_state
uint8 authentication_state
