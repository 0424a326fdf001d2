"""From daily weather, census tables and yearly counts to area-weeks."""
