# The fields that we read.
std_msgs/Header header
uint8 fix_type
uint8 satellites_visible
int32 lat
int32 lon
int32 alt
int32 alt_ellipsoid
uint32 h_acc
uint32 v_acc
uint32 vel_acc
uint16 vel
uint16 cog
