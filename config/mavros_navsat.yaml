# Parameters for mavros_navsat.launch.py. The names after /** match in any namespace.

# The chain. steam_cleaner.yaml lists all its parameters.
/**:
  ros__parameters:
    # Turn this on for a first flight, here or on the launch line.
    monitor_only: false

/**/navsat_transform:
  ros__parameters:
    frequency: 30.0
    # Seconds for ekf_map to settle before the origin is fixed.
    delay: 3.0
    # MAVROS gives yaw from true east, which needs neither correction.
    magnetic_declination_radians: 0.0
    yaw_offset: 0.0
    zero_altitude: false
    publish_filtered_gps: true

# The launch file sets both filters' frames. The rows of each _config below are: position; roll,
# pitch and yaw; velocity; turn rates; acceleration.

# Publishes odom -> base_link. It takes the autopilot's velocity and no position, so it never jumps.
/**/ekf_odom:
  ros__parameters:
    frequency: 30.0
    two_d_mode: false
    publish_tf: true

    odom0: mavros/local_position/odom
    odom0_config: [false, false, false,
                   false, false, false,
                   true,  true,  true,
                   false, false, false,
                   false, false, false]

    imu0: imu
    imu0_config: [false, false, false,
                  true,  true,  true,
                  false, false, false,
                  true,  true,  true,
                  true,  true,  true]
    imu0_remove_gravitational_acceleration: true

# Publishes map -> odom, from the same and the cleaned fixes. navsat_transform_node needs this
# filter's odometry, and feeds it in turn.
/**/ekf_map:
  ros__parameters:
    frequency: 30.0
    two_d_mode: false
    publish_tf: true

    odom0: mavros/local_position/odom
    odom0_config: [false, false, false,
                   false, false, false,
                   true,  true,  true,
                   false, false, false,
                   false, false, false]

    imu0: imu
    imu0_config: [false, false, false,
                  true,  true,  true,
                  false, false, false,
                  true,  true,  true,
                  true,  true,  true]
    imu0_remove_gravitational_acceleration: true

    odom1: odometry/gps
    odom1_config: [true,  true,  true,
                   false, false, false,
                   false, false, false,
                   false, false, false,
                   false, false, false]
    odom1_differential: false
