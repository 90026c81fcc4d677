"""The two tables of SOCR (University of Michigan) that the case studies use when the course folder has them."""

from dataclasses import dataclass

GOOGLE_TRENDS = "GoogleTrends_Data.csv"
QUALITY_OF_LIFE = "Case06_QoL_Symptom_ChronicIllness.csv"

CREDIT = "SOCR, University of Michigan"


@dataclass(frozen=True)
class Published:
    address: str
    shape: tuple[int, int]
    target: str


PUBLISHED = {
    GOOGLE_TRENDS: Published(
        "https://umich.instructure.com/files/416274/download?download_frd=1", (731, 26), "RealEstate"
    ),
    QUALITY_OF_LIFE: Published(
        "https://umich.instructure.com/files/481332/download?download_frd=1", (2356, 41), "CHRONICDISEASESCORE"
    ),
}

# The daily series of Google Trends. Its other columns are moving averages of these.
TRENDS_COLUMNS = ("Unemployment", "Rental", "RealEstate", "Mortgage", "Jobs", "Investing", "DJI_Index", "StdDJI")
