# The fields that we read.
std_msgs/Header header
GPSStatus status
float64 latitude
float64 longitude
float64 altitude
float64 speed
float64 track
float64 climb
float64 err
float64 err_horz
float64 err_vert
float64 err_speed
float64[9] position_covariance
uint8 position_covariance_type
