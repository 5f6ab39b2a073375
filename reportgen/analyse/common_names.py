"""Common names from many countries, without accents. Those that are as often words or places are left out."""

from reportgen.parse.names import vocabulary

GIVEN_NAMES = vocabulary(
    """
    aaron abdul abdullah abigail adam aditya adrian adriana agnes agnieszka ahmad ahmed aiko aisha akira alan albert
    alberto alejandra alejandro alessandro alex alexander alexandra alexandre alexei alexis alfred ali alice alicia
    alison allison alyssa amanda amara amelia amina amir amit amy ana ananya anastasia anders andre andrea andreas
    andrei andres andrew andrzej andy angela anil anita anja anjali ann anna anne annie anthony antoine anton antonio
    arjun arthur arun ashley astrid audrey ava ayse barbara barry beatriz ben benjamin bernard beth betty beverly bianca
    bill billy bjorn bob bobby bonnie brad bradley brandon brenda brett brian brittany bruce bruno bryan caleb cameron
    camila camille carl carla carlo carlos carmen carol caroline carolyn carrie catherine cecilia charles charlie
    charlotte cheryl chiara chloe chris christina christine christoph christopher cindy claire clara claude claudia
    colin connor courtney craig cristina cynthia dan dana daniel daniela danielle danny darren dave david deborah debra
    deepak denise dennis derek diana diane diego dieter dmitri dmitry dominic donald donna doris dorothy douglas dylan
    eduardo edward elena eleanor elif elijah elisa elisabeth elizabeth ella ellen emeka emil emilia emily emma enrique
    eric erica erik erin esther ethan eugene eva eve evelyn fatima fatma federico felipe felix fernanda fernando fiona
    frances francesca francesco francis francisco francois frank fred frederick gabriel gabriela gary geoffrey george
    gerald giorgio giovanni giulia giuseppe gloria gordon grace graham greg gregory greta guillaume gustavo hana hannah
    hans harold harry hassan heather hector heidi helen helena helga henri henrik henry hiroshi holly howard hugo
    hussein ian ibrahim igor ines ingrid irene irina isaac isabel isabella isabelle ivan jack jacob jacqueline jacques
    jaime jake jakub james jamie jane janet janice jared jason javier jean jeff jeffrey jennifer jenny jens jeremy
    jerry jesse jessica jesus jill jim jimmy joan joanna joanne joao joe joel johan johann johanna johannes john johnny
    jon jonas jonathan jorge jose josef joseph josh joshua joyce juan judith judy julia julian julie julien julio jurgen
    justin karen karin karl katarzyna kate katherine kathleen kathryn kathy katie kayla keith kelly ken kenji kenneth
    kevin khalid kimberly klaus kofi kristen krzysztof kwame kyle larry lars laura lauren laurent lawrence lea leah
    leila lena leo leon leonard leonardo leslie liam lily linda lindsay lisa lorenzo lori louis louise luca lucas lucia
    lucy luigi luis luisa lukas luke magdalena mahmoud manuel manuela marc marcel marco marcos marcus margaret maria
    mariam mariana marie marilyn mario mark marta martha martin martina mary mateo mathieu matt matteo matthew matthias
    maurice maya megan mehmet mei melanie melissa mia michael michel michele michelle miguel mike mikhail miriam
    mohamed mohammad mohammed molly monica monika muhammad mustafa nadia nancy naomi natalia natalie natasha nathalie
    nathan neha neil nicholas nick nicolas nicole nikolai nils nina noah nora norman oleg olga oliver olivia olivier
    omar oscar pablo pamela paola paolo pascal patricia patrick paul paula paulo pavel pedro pete peter petra philip
    philippe phillip pierre piotr pooja priya rachel rafael rahul raj rajesh ralph ramon randy raul ravi raymond rebecca
    renee ricardo richard rick rita robert roberto rodney rodrigo roger rohan ronald rosa roy russell ruth ryan sabine
    sabrina sally sam samantha samir samuel sandra sanjay sara sarah scott sean sebastian sergei sergey sergio shannon
    sharon shawn sheila shirley silvia simon simone sofia sonia sophia sophie stacy stanley stefan stefano stephanie
    stephen steve steven stuart sue sunil suresh susan susanne suzanne sven svetlana sylvie takashi tammy tanya tara
    tatiana ted teresa terry theo theresa thierry thomas tiffany tim timothy tina tobias todd tom tomas tomasz tony
    tracy travis tyler ursula uwe valentina valerie vanessa veronica victor vijay vikram vincent vladimir walter wayne
    wei wendy werner william willie wolfgang xavier yasmin yuki yuri yusuf yvonne zachary zainab zara zeynep zoe
    """
)
SURNAMES = vocabulary(
    """
    adams ahmed ali allen alvarez andersen anderson andersson bailey baker barnes bauer becker bennett bernard bianchi
    brooks campbell carter castillo castro chavez chen choi clark cohen collins cooper costa cox cruz das davies davis
    demir diaz doe dubois dupont durand edwards esposito evans fernandez ferreira fischer fisher flores foster garcia
    gomez gonzales gonzalez gupta gutierrez hansen harris hassan hernandez hoffmann howard huang hughes ito ivanov
    ivanova jackson jansen jenkins jensen jimenez johansson johnson jones kaya kelly khan kim kobayashi koch kowalski
    kumar larsen lee lefebvre lewis li lin liu lopez martin martinez mendoza mensah meyer miller mitchell moore morales
    moreau morgan morris mueller muller murphy myers nakamura nelson nguyen nielsen novak nowak o'brien o'connor okafor
    oliveira olsen ortiz parker patel pereira perez perry peterson petrov pham phillips powell ramirez ramos reddy
    reyes richardson richter rivera roberts robinson rodrigues rodriguez rogers romero rossi ruiz russo sanchez sanders
    santos sato schmidt schneider schulz shah sharma silva singh smith souza stewart sullivan takahashi tanaka taylor
    thompson torres tran turner wagner walker wang watanabe watson weber williams wilson wong wright wu yamamoto yang
    yilmaz zhang zhao zhou
    """
)
# Chinese, Korean and Japanese names begin with the surname, often with no space after it.
LEADING_SURNAMES = (
    *"王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖董袁潘蒋蔡",
    *"김이박최정강조윤장임한오서신권황송류홍",
    *vocabulary(
        "佐藤 鈴木 高橋 田中 伊藤 渡辺 山本 中村 小林 加藤 吉田 山田 佐々 松本 井上 木村 斎藤 清水 山崎 池田 橋本 藤田"
    ),
)
