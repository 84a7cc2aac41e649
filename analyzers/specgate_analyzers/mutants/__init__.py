"""The faults that the sensor plants, and what their fates say of a criterion."""
