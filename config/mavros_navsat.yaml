# Parameters for mavros_navsat.launch.py. The names after /** match in any namespace.

# The chain. steam_cleaner.yaml lists all its parameters.
/**:
  ros__parameters:
    # Turn this on for a first flight.
    monitor_only: false

/**/navsat_transform:
  ros__parameters:
    frequency: 30.0
    # Seconds for the EKF to settle before the origin is fixed.
    delay: 3.0
    # MAVROS gives yaw from true east, which needs neither correction.
    magnetic_declination_radians: 0.0
    yaw_offset: 0.0
    zero_altitude: false
    publish_filtered_gps: true

# navsat_transform_node needs this filter's odometry, and feeds it in turn.
/**/ekf:
  ros__parameters:
    frequency: 30.0
    two_d_mode: false
    # The only filter here, so it publishes odom -> base_link. If another node already does,
    # set world_frame to map.
    world_frame: odom
    publish_tf: true

    # Each row below: position; roll, pitch and yaw; velocity; turn rates; acceleration.
    odom0: odometry/gps
    odom0_config: [true,  true,  true,
                   false, false, false,
                   false, false, false,
                   false, false, false,
                   false, false, false]
    odom0_differential: false

    imu0: imu
    imu0_config: [false, false, false,
                  true,  true,  true,
                  false, false, false,
                  true,  true,  true,
                  true,  true,  true]
    imu0_remove_gravitational_acceleration: true
