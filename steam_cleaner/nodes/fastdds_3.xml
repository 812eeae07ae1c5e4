<?xml version="1.0" encoding="UTF-8"?>
<!-- For Kilted and later. See middleware.py. -->
<profiles xmlns="http://www.eprosima.com">
  <data_writer profile_name="steam_cleaner" is_default_profile="true">
    <times>
      <heartbeat_period><sec>0</sec><nanosec>100000000</nanosec></heartbeat_period>
    </times>
  </data_writer>
</profiles>
