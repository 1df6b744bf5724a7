"""InfluenceExplorer."""
