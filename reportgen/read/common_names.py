"""Common names from many countries, without accents. Those that are as often words or places are left out."""

GIVEN_NAMES = frozenset(
    """
    aaron abdul abdullah abhishek abigail adam adeola aditya adrian adriana agata agnes agnieszka ahmad ahmed aiko
    aisha akira alan albert alberto alejandra alejandro aleksander aleksandra alessandro alessia alex alexander
    alexandra alexandre alexei alexis alfred ali alice alicia alina alison allison alyssa amanda amara amelia amina
    amir amit amy ana ananya anastasia anders andre andrea andreas andrei andres andrew andrey andrzej andy angela
    angelika anh aniko anil anita anja anjali ankit ann anna anne annie anthony antoine anton antonio antti anupama
    arif arjun arthur arun ashley astrid attila audrey ava ayse ayumi barbara barry bartosz beatriz ben benjamin
    bernard beth betty beverly bianca bill billy birgit bjorn bob bobby bonnie brad bradley brandon brenda brett brian
    brittany bruce bruno bryan budi burak caleb cameron camila camille carl carla carlo carlos carmen carol caroline
    carolyn carrie catherine cecilia cem charles charlie charlotte cheryl chiara chidi chinedu chloe chris christina
    christine christoph christopher cindy claire clara claude claudia colin connor courtney craig cristina cynthia dan
    dana daniel daniela danielle danny dariusz darren dave david deborah debra deepak denise dennis derek dewi diana
    diane diego dieter dimitris dmitri dmitry dominic donald donna doris dorota dorothy douglas dylan ebru eduardo
    edward ekaterina eleanor elena eleni elif elijah elisa elisabeth elizabeth ella ellen emeka emil emilia emily emma
    emre enrico enrique eric erica erik erin esra esther eszter ethan eugene eva eve evelyn ewa fabio fatima fatma
    federica federico felipe felix ferenc fernanda fernando fiona frances francesca francesco francis francisco
    francois frank franziska fred frederick gabor gabriel gabriela gary gaurav geoffrey george gerald gianluca giorgio
    giorgos giovanni giulia giuseppe gloria gordon grace graham greg gregory greta grzegorz guillaume gunter gustavo
    hakan hana hannah hans harold harry hassan heather hector heidi heike heinz helen helena helga henri henrik henry
    hiroshi holly horst howard hugo huseyin hussein ian ibrahim igor ilse ines ingrid irene irina isaac isabel isabella
    isabelle istvan ivan jacek jack jacob jacqueline jacques jaime jake jakub james jamie jana jane janet janice jared
    jason javier jean jeff jeffrey jennifer jenny jens jeremy jerry jesse jessica jesus jill jim jimmy jiri joan joanna
    joanne joao joe joel johan johann johanna johannes john johnny jon jonas jonathan jorg jorge jose josef joseph josh
    joshua joyce juan judith judy juha jukka julia julian julie julien julio jurgen justin kamil karen karin karl
    katarzyna kate katherine kathleen kathryn kathy katie kavita kayla keith kelly ken kenji kenneth kerstin kevin
    khalid kimberly klaus kofi kristen krzysztof kwame kyle lakshmi larry lars laszlo laura lauren laurent lawrence lea
    leah leila lena leo leon leonard leonardo leslie liam lily linda lindsay lisa lorenzo lori louis louise luca lucas
    lucia lucy luigi luis luisa lukas lukasz luke maciej magdalena mahmoud malgorzata manfred manoj manuel manuela marc
    marcel marcin marco marcos marcus marek margaret maria mariam mariana marie marilyn mario mark marta martha martin
    martina mary mateo mathieu matt matteo matthew matthias matti maurice maya megan mehmet mei melanie melissa mia
    michael michal michel michele michelle miguel mike mikhail mikko miriam mohamed mohammad mohammed molly monica
    monika muhammad murat mustafa nadia nancy naomi natalia natalie natasha nathalie nathan neha neil ngozi nicholas
    nick nicolas nicole nikhil nikolai nikos nils nina noah nora norman oleg olga oliver olivia olivier omar oscar
    pablo pamela paola paolo pascal patricia patrick paul paula paulo pavel pawel pedro pete peter petr petra philip
    philippe phillip pierre piotr pooja priya rachel rafael rahul rainer raj rajesh ralph ramesh ramon randy raul ravi
    raymond rebecca renate renee ricardo richard rick rita robert roberta roberto rodney rodrigo roger rohan rohit
    ronald rosa roy russell ruth ryan sabine sabrina sally sam samantha samir samuel sandra sanjay sara sarah scott
    sean sebastian sergei sergey sergio shannon sharon shawn sheila shirley silvia simon simone siti sneha sofia sonia
    sophia sophie stacy stanley stefan stefano stephanie stephen steve steven stuart sue sunil sunita suresh susan
    susanne suzanne sven svetlana sylvie takashi tammy tanya tara tatiana ted teresa terry theo theresa thierry thomas
    tiffany tim timothy tina tobias todd tom tomas tomasz tony tracy travis tyler ursula uwe valentina valerie vanessa
    veronica victor vijay vikram vincent vladimir walter wayne wei wendy werner william willie wojciech wolfgang xavier
    yasmin yuki yuri yusuf yvonne zachary zainab zara zeynep zoe zoltan zsofia александр александра алексеи анастасия
    андреи анна виктор владимир дмитрии екатерина елена иван игорь ирина максим мария михаил наталья николаи ольга
    павел светлана сергеи татьяна юлия юрии أحمد احمد خالد سارة عبد علي فاطمة محمد مريم
    """.split()  # noqa: SIM905
)
SURNAMES = frozenset(
    """
    adams agarwal ahmed ali allen alvarez andersen anderson andersson aydin bailey baker barnes bauer becker bennett
    bernard bianchi brooks campbell carter castillo castro celik chavez chen choi clark cohen collins cooper costa cox
    cruz das davies davis demir diaz doe dubois dupont durand edwards esposito evans fernandez ferreira fischer fisher
    flores foster garcia gomez gonzales gonzalez gupta gutierrez hansen harris hassan hernandez hoffmann horvath howard
    huang hughes ito ivanov ivanova iyer jackson jansen jenkins jensen jimenez johansson johnson jones kaya kelly khan
    kim kobayashi koch kovacs kowalski kumar larsen lee lefebvre lewis li lin liu lopez martin martinez mehta mendoza
    mensah meyer miller mitchell moore morales moreau morgan morris mueller muller murphy myers nagy nair nakamura
    nelson nguyen nielsen novak nowak o'brien o'connor okafor oliveira olsen ortiz parker patel pereira perez perry
    peterson petrov pham phillips powell ramirez ramos reddy reyes ricci richardson richter rivera roberts robinson
    rodrigues rodriguez rogers romero rossi ruiz russo sahin sanchez sanders santos sato schmidt schneider schulz shah
    sharma silva singh smith souza stewart sullivan szabo takahashi tanaka taylor thompson torres tran turner verma
    wagner walker wang watanabe watson weber williams wilson wong wright wu yamamoto yang yilmaz zhang zhao zhou
    """.split()  # noqa: SIM905
)
# Chinese, Korean and Japanese names begin with the surname, often with no space after it.
LEADING_SURNAMES = (
    *"王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖董袁潘蒋蔡",
    *"김이박최정강조윤장임한오서신권황송류홍",
    *("佐藤", "鈴木", "高橋", "田中", "伊藤", "渡辺", "山本", "中村", "小林", "加藤", "吉田"),
    *("山田", "佐々", "松本", "井上", "木村", "斎藤", "清水", "山崎", "池田", "橋本", "藤田"),
)
